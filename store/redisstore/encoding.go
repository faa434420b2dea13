package redisstore

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"wicket/station"
)

const (
	// claimFieldCount is the number of integers in a reply for each claim: those of formatClaim, then the seat.
	claimFieldCount = 6
	// maxParsedSeat is the highest seat that parseClaims accepts. A claim above it is corrupt.
	maxParsedSeat = 2 * station.MaxSeats
)

// formatClaim encodes claim, without its departure and seat, as claims.lua describes.
func formatClaim(claim station.Claim) string {
	const typicalLength = 48
	fields := [...]int64{
		int64(claim.Legs.From), int64(claim.Legs.To), int64(claim.Kind), claim.Owner, claim.ExpiresAtMillis,
	}
	text := make([]byte, 0, typicalLength)
	for _, field := range fields {
		text = append(strconv.AppendInt(text, field, 10), ' ')
	}
	text[len(text)-1] = ';'
	return string(text)
}

// formatSeats encodes seats as numbers, each followed by a space.
func formatSeats(seats []station.Seat) []byte {
	const typicalSeatLength = 3
	text := make([]byte, 0, typicalSeatLength*len(seats))
	for _, seat := range seats {
		text = append(strconv.AppendInt(text, int64(seat), 10), ' ')
	}
	return text
}

// parseIntegers parses a script's reply of integers that are separated by spaces or semicolons.
// It clamps a value that overflows, as a field of a corrupt claim can.
func parseIntegers(reply string) ([]int64, error) {
	isSeparator := func(r rune) bool { return r == ' ' || r == ';' }
	var integers []int64
	for field := range strings.FieldsFuncSeq(reply, isSeparator) {
		integer, err := strconv.ParseInt(field, 10, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, fmt.Errorf("unexpected reply from Redis: %w", err)
		}
		integers = append(integers, integer)
	}
	return integers, nil
}

// parseClaims parses one reply for each of departures. A reply is a list of claims, each followed by its seat.
// Claims on an impossible seat are ignored.
func parseClaims(departures []station.DepartureID, replies []string) ([]station.Claim, error) {
	var claims []station.Claim
	for i, reply := range replies {
		fields, err := parseIntegers(reply)
		if err != nil {
			return nil, err
		}
		for ; len(fields) >= claimFieldCount; fields = fields[claimFieldCount:] {
			seat := fields[5]
			if seat < 1 || seat > maxParsedSeat {
				continue
			}
			claims = append(claims, station.Claim{
				Departure:       departures[i],
				Legs:            station.Legs{From: int(fields[0]), To: int(fields[1])},
				Kind:            station.ClaimKind(fields[2]),
				Owner:           fields[3],
				ExpiresAtMillis: fields[4],
				Seat:            station.Seat(seat),
				InRedis:         true,
			})
		}
	}
	return claims, nil
}
