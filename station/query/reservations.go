package query

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/internal/sliceutil"
	"wicket/station/timetable"
)

// GetReservation returns a reservation. A seller sees its own, and those that were made at a window.
func (s *Service) GetReservation(
	ctx context.Context, actor station.Actor, id station.ReservationID,
) (*station.Reservation, error) {
	found, err := s.FindReservations(ctx, station.ReservationQuery{IDs: []station.ReservationID{id}})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || actor.Seller != "" && found[0].Seller != "" && found[0].Seller != actor.Seller {
		return nil, station.NewReservationNotFoundError(id.String())
	}
	return found[0], nil
}

// FindReservations returns the reservations that match filter, in the order of their expiry times.
// Unless filter names IDs, it omits those whose journeys are over.
func (s *Service) FindReservations(
	ctx context.Context, filter station.ReservationQuery,
) ([]*station.Reservation, error) {
	if len(filter.IDs) == 0 {
		filter.Since = s.Today().Add(-timetable.MaxTripDays)
	}
	reservations, err := s.client.Ledger.FindReservations(ctx, filter)
	return reservations, station.ToUserError(err)
}

// SearchReservations finds unpaid reservations, expired ones too, by an ID, the buyer's phone or the buyer's name.
// A seller finds only its own.
func (s *Service) SearchReservations(
	ctx context.Context, actor station.Actor, text string,
) ([]*station.Reservation, error) {
	var filters []station.ReservationQuery
	if id, err := station.ParseReservationID(text); err == nil { // A name can look like an ID.
		filters = append(filters, station.ReservationQuery{IDs: []station.ReservationID{id}})
	}
	if digits, err := station.ParsePhone(text); err == nil {
		filters = append(filters, station.ReservationQuery{Phone: digits})
	} else if name := station.NormalizeName(text); name != "" {
		filters = append(filters, station.ReservationQuery{Name: name})
	}
	var matches []*station.Reservation
	for _, filter := range filters {
		filter.Seller = actor.Seller
		found, err := s.FindReservations(ctx, filter)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	return slices.DeleteFunc(
		matches,
		func(r *station.Reservation) bool { return r.State != station.ReservationOpen },
	), nil
}

// ListDepartureReservations returns the open reservations that have seats on departure.
func (s *Service) ListDepartureReservations(
	ctx context.Context, departure station.DepartureID,
) ([]*station.Reservation, error) {
	claims, err := s.client.Ledger.ListClaims(ctx, []station.DepartureID{departure})
	if err != nil {
		return nil, station.ToUserError(err)
	}
	return s.ListClaimReservations(ctx, claims)
}

// ListClaimReservations returns the open reservations that own one of claims.
func (s *Service) ListClaimReservations(ctx context.Context, claims []station.Claim) ([]*station.Reservation, error) {
	now := s.Now()
	var ids []station.ReservationID
	for _, claim := range claims {
		if claim.Kind == station.ClaimReserved && !claim.IsExpired(now) {
			ids = append(ids, station.ReservationID(claim.Owner))
		}
	}
	var reservations []*station.Reservation
	for page := range slices.Chunk(sliceutil.SortUnique(ids), station.MaxPageSize) {
		found, err := s.FindReservations(ctx, station.ReservationQuery{IDs: page, OpenAt: now})
		if err != nil {
			return nil, err
		}
		reservations = append(reservations, found...)
	}
	return reservations, nil
}
