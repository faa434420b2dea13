package reportview

import (
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
)

// FormatPassengerCount returns the sentence that says how many of passengers an action affects: those whose ticket
// matches isAffected, or all if that is nil.
func FormatPassengerCount(
	language i18n.Language, passengers report.PassengerList, isAffected func(station.Ticket) bool,
) string {
	count := 0
	for _, ticket := range passengers.Tickets {
		if isAffected == nil || isAffected(ticket) {
			count++
		}
	}
	if !passengers.IsComplete() {
		return language.T("Passengers affected: %d. Sales may be missing from that count.", count)
	}
	return language.T("Passengers affected: %d.", count)
}

// FormatManifestNotice returns the message that tells a supervisor that manifest was printed.
func FormatManifestNotice(language i18n.Language, manifest report.DriverManifest) string {
	if !manifest.IsComplete() {
		return language.T(
			"The manifest is printed. Passengers: %d. Sales may be missing from it.",
			len(manifest.Tickets),
		)
	}
	return language.T("The manifest is printed. Passengers: %d.", len(manifest.Tickets))
}
