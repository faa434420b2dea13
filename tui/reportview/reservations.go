package reportview

import (
	"strings"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
)

// formatReservationNotices names the buyers whose reservations result has changed, or left on a bus without sales.
func formatReservationNotices(language i18n.Language, result admin.DispatchResult) []string {
	var notices []string
	if len(result.MovedReservations) > 0 {
		notices = append(notices,
			language.T("Reservations moved: %s. Tell their buyers.", formatBuyers(result.MovedReservations)))
	}
	if len(result.Reservations) > 0 && result.Status != station.DepartureRunning {
		notices = append(
			notices,
			language.T("Reservations that cannot be paid now: %s. Move them, or tell their buyers.",
				formatBuyers(result.Reservations)),
		)
	}
	return notices
}

func formatBuyers(reservations []*station.Reservation) string {
	texts := make([]string, len(reservations))
	for i, reservation := range reservations {
		texts[i] = reservation.ID.String() + " (" + reservation.Buyer.String() + ")"
	}
	return strings.Join(texts, ", ")
}
