package redisstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// ReloadClaims replaces the cached claims on departures with claims, which are the ledger's and must be
// sorted by departure and seat. It keeps holds and sales in flight, and returns them.
func (s *Store) ReloadClaims(
	ctx context.Context, now time.Time, departures []station.DepartureID, claims []station.Claim,
) ([]station.Claim, error) {
	seatMaps := formatSeatMaps(departures, claims)
	var keys keyList
	args := []any{now.UnixMilli(), storage.SellingClaimTTL.Milliseconds()}
	for _, id := range departures {
		s.addDepartureKeys(&keys, id)
		args = append(args, seatMaps[id].String())
	}
	replies, err := s.runScript(ctx, reloadScript, keys.keys, args...)
	if err != nil {
		return nil, fmt.Errorf("reload claims: %w", err)
	}
	return parseClaims(departures, replies)
}

// formatSeatMaps encodes the sorted claims of each of departures for reload.lua, as "seat=claims|" for each seat.
func formatSeatMaps(departures []station.DepartureID, claims []station.Claim) map[station.DepartureID]*strings.Builder {
	seatMaps := make(map[station.DepartureID]*strings.Builder, len(departures))
	for _, id := range departures {
		seatMaps[id] = &strings.Builder{}
	}
	for i, claim := range claims {
		seatMap := seatMaps[claim.Departure]
		if i == 0 || !isSameSeat(claims[i-1], claim) {
			seatMap.WriteString(strconv.Itoa(int(claim.Seat)) + "=")
		}
		seatMap.WriteString(formatClaim(claim))
		if i == len(claims)-1 || !isSameSeat(claim, claims[i+1]) {
			seatMap.WriteByte('|')
		}
	}
	return seatMaps
}

func isSameSeat(a, b station.Claim) bool { return a.Departure == b.Departure && a.Seat == b.Seat }

// ListHolds returns the holds on departures, including expired ones.
func (s *Store) ListHolds(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error) {
	keys := make([]string, len(departures))
	for i, id := range departures {
		keys[i] = s.holdsKey(id)
	}
	replies, err := s.runScript(ctx, holdsScript, keys)
	if err != nil {
		return nil, fmt.Errorf("list holds: %w", err)
	}
	return parseClaims(departures, replies)
}

// MirrorClaims copies changes that the ledger has committed, and ends the holds among removed.
func (s *Store) MirrorClaims(ctx context.Context, removed, added []station.Claim) error {
	var keys keyList
	var args []any
	appendChanges := func(operation string, claims []station.Claim) {
		for _, claim := range claims {
			seatsKeyIndex := s.addDepartureKeys(&keys, claim.Departure)
			args = append(args, operation, seatsKeyIndex, int64(claim.Seat), formatClaim(claim))
		}
	}
	appendChanges("remove", removed)
	appendChanges("add", added)
	_, err := s.runScript(ctx, mirrorScript, keys.keys, args...)
	return station.WrapError("mirror claims", err)
}
