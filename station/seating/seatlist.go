package seating

import (
	"strings"

	"wicket/station"
)

// ParseSeats reads seats such as "1, 2, 40-45".
func ParseSeats(text string) ([]station.Seat, error) {
	listed := map[station.Seat]bool{}
	for _, part := range station.SplitList(text) {
		from, through, isRange := strings.Cut(part, "-")
		if !isRange {
			through = from
		}
		first, firstErr := station.ParseSeat(from)
		last, lastErr := station.ParseSeat(through)
		if firstErr != nil || lastErr != nil || first > last || last.IsChildPlace() {
			return nil, station.Errorf(station.CodeInvalid, "%q is not a list of seats; write it like 1,2,40-45", text)
		}
		for seat := first; seat <= last; seat++ {
			listed[seat] = true
		}
	}
	return filterSeats(1, station.MaxSeats, station.MaxSeats, func(seat station.Seat) bool { return listed[seat] }), nil
}

// FormatSeats writes ascending seats as ParseSeats reads them.
func FormatSeats(seats []station.Seat) string {
	var text strings.Builder
	for i, seat := range seats {
		switch continuesRange := i > 0 && seats[i-1] == seat-1; {
		case !continuesRange:
			text.WriteString("," + seat.String())
		case i == len(seats)-1 || seats[i+1] != seat+1:
			text.WriteString("-" + seat.String())
		}
	}
	return strings.TrimPrefix(text.String(), ",")
}
