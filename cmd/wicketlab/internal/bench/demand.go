package bench

import (
	"context"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"slices"

	"wicket/cmd/wicketlab/internal/harness"
)

// The demand of the outage scenario.
const (
	demandDeparturesPerDay = 24
	// originPercent of a through bus's passengers board at its first station, and the others at the next two.
	originPercent = 70
	// popularityExponent makes the demand uneven: a station's nth terminal gets 1/n^popularityExponent of the first's.
	popularityExponent = 1.5
)

// partySizes are equally likely, so the mean party has 1.7 passengers.
var partySizes = []int{1, 1, 1, 1, 1, 1, 2, 2, 3, 4}

// dayDemand is the range of the share of a bus's seats that buyers ask for, on the day dayOffset days from today.
type dayDemand struct{ dayOffset, minPercent, maxPercent int }

var (
	outageDemand = []dayDemand{{0, 40, 70}, {1, 20, 50}, {7, 5, 15}}
	// earlierDemand is sold before the terminals start, and shows them where each bus's passengers board.
	earlierDemand = []dayDemand{{2, 40, 70}, {3, 40, 70}, {4, 40, 70}}
)

// bus is a departure, and the index in harness.LineStops of its first stop.
type bus struct {
	id          string
	originIndex int
}

// purchase is one party's request at one terminal of the station where it boards.
type purchase struct {
	stationIndex  int
	terminalIndex int // among the station's
	request       harness.OrderRequest
}

// listBuses returns the departures of one day in a fixed order.
func listBuses(ctx context.Context, group *harness.Group, dayOffset int) ([]bus, error) {
	var buses []bus
	lastStop := harness.LineStops[group.Timetable.LegCount]
	for index, stop := range harness.LineStops[:group.Timetable.OriginCount] {
		ids, err := group.ListDeparturesBetween(ctx, stop, lastStop, dayOffset)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if !slices.ContainsFunc(buses, func(known bus) bool { return known.id == id }) {
				buses = append(buses, bus{id: id, originIndex: index})
			}
		}
	}
	return buses, nil
}

// generateDemand returns the purchases for days, shuffled. It gives the same for every group of one size.
func generateDemand(
	ctx context.Context, group *harness.Group, days []dayDemand, terminalsPerStation int,
) ([]purchase, error) {
	rng := rand.New(rand.NewPCG(uint64(days[0].dayOffset), 1))
	popularity := rand.NewZipf(rng, popularityExponent, 1, uint64(terminalsPerStation-1))
	var purchases []purchase
	for _, day := range days {
		buses, err := listBuses(ctx, group, day.dayOffset)
		if err != nil {
			return nil, err
		}
		for _, bus := range buses {
			remainingCount := defaultSeatCount * (day.minPercent + rng.IntN(day.maxPercent-day.minPercent+1)) / 100
			for remainingCount > 0 {
				partySize := min(remainingCount, partySizes[rng.IntN(len(partySizes))])
				remainingCount -= partySize
				next := generatePurchase(rng, group.Timetable.TimetableSize, bus, partySize)
				next.terminalIndex = int(popularity.Uint64())
				purchases = append(purchases, next)
			}
		}
	}
	rng.Shuffle(len(purchases), func(i, j int) { purchases[i], purchases[j] = purchases[j], purchases[i] })
	return purchases, nil
}

func generatePurchase(rng *rand.Rand, size harness.TimetableSize, bus bus, partySize int) purchase {
	fromIndex := bus.originIndex
	if rng.IntN(100) >= originPercent {
		fromIndex = min(fromIndex+1+rng.IntN(2), size.OriginCount-1)
	}
	toIndex := fromIndex + 1 + rng.IntN(size.LegCount-fromIndex)
	ride := harness.Ride{Departure: bus.id, From: harness.LineStops[fromIndex], To: harness.LineStops[toIndex]}
	return purchase{stationIndex: fromIndex, request: newPartyOrder(ride, partySize)}
}

func newPartyOrder(ride harness.Ride, partySize int) harness.OrderRequest {
	passengers := slices.Repeat([]harness.Passenger{{FareType: "full"}}, partySize)
	return harness.OrderRequest{Ride: ride, Passengers: passengers, Payment: harness.Payment{Method: "card"}}
}

// buy makes the purchase at terminal, and returns how many tickets it got. A shortage of seats is not an error.
func (p purchase) buy(ctx context.Context, terminal *harness.Terminal) (ticketCount int, err error) {
	order, err := terminal.CreateOrder(ctx, cryptorand.Text(), p.request)
	if slices.Contains([]string{"sold_out", "seats_unreachable", "busy"}, harness.GetErrorCode(err)) {
		return 0, nil
	}
	return len(order.Tickets), err
}
