package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/internal/sliceutil"
	"wicket/station/seating"
)

// ParseBusSize reads a number of seats. Empty text gives zero, which means that the number is unchanged.
func ParseBusSize(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	seats, _ := strconv.Atoi(station.NormalizeWidth(text)) // An error gives zero, which checkBusSize rejects.
	return seats, checkBusSize(seats)
}

func checkBusSize(seats int) error {
	if seats < 1 || seats > station.MaxSeats {
		return station.Errorf(station.CodeInvalid, "a bus has from 1 to %d seats", station.MaxSeats)
	}
	return nil
}

func describeVehicle(departure *station.Departure) string {
	return joinNonEmpty(strings.TrimSpace(fmt.Sprintf("%s (%d)", departure.Vehicle, departure.Seats)), departure.Driver)
}

// maxPlausibleSeats is the seat count up to which a bus needs no confirmation, however small the one it replaces.
const maxPlausibleSeats = 100

// checkSeatsPlausible returns NeedsApproval if seats is probably mistyped and would oversell the bus, unless actor has
// confirmed it. A previousSeats of zero is an unreserved service, which is no reference.
func checkSeatsPlausible(actor station.Actor, seats, previousSeats int) error {
	isPlausible := seats <= maxPlausibleSeats || previousSeats == 0 || seats < previousSeats*station.ImplausibleFactor
	if isPlausible || actor.Approver != "" {
		return nil
	}
	return station.Errorf(
		station.CodeNeedsApproval,
		"the bus would have %d seats on sale, instead of %d; check the number",
		seats,
		previousSeats,
	)
}

// Bus describes the bus that takes over a departure. A field left empty is unchanged.
type Bus struct {
	Vehicle, Driver string
	Carrier         string // who is paid for the departure
	Seats           int
}

// SwapBus gives a departure another bus. Passengers on seats that it lacks get others, and the swap is refused if
// they would not all fit. An unknown carrier fails with NeedsApproval; see [station.Actor.Confirm].
func (s *Service) SwapBus(
	ctx context.Context, actor station.Actor, id station.DepartureID, bus Bus,
) (DispatchResult, error) {
	var isRelief bool
	result, err := s.updateDeparture(ctx, actor, id, "bus_swap", func(u *departureUpdate) (detail string, err error) {
		if err := u.CheckNotCancelled(); err != nil {
			return "", err
		}
		previousCarrier := u.Carrier
		isRelief, err = u.setCarrier(actor, bus.Carrier)
		if err != nil {
			return "", err
		}
		if err := setCrew(u.Departure, bus.Vehicle, bus.Driver); err != nil {
			return "", err
		}
		if bus.Seats != 0 && bus.Seats != u.Seats {
			if err := u.resize(actor, bus.Seats); err != nil {
				return "", err
			}
		}
		if !isRelief {
			return describeVehicle(u.Departure), nil
		}
		u.reassignTickets()
		return joinNonEmpty(describeVehicle(u.Departure), previousCarrier+" → "+u.Carrier), nil
	})
	result.HasNewCarrier = isRelief
	return result, err
}

func (u *departureUpdate) resize(actor station.Actor, seatCount int) error {
	if err := u.checkReserved(); err != nil {
		return err
	}
	if err := checkBusSize(seatCount); err != nil {
		return err
	}
	if err := checkSeatsPlausible(actor, seatCount, u.Seats); err != nil {
		return err
	}
	u.Seats = seatCount
	u.Blocked = slices.DeleteFunc(u.Blocked, func(seat station.Seat) bool { return int(seat) > seatCount })
	if err := u.reseatPassengers(); err != nil {
		return err
	}
	return u.reseatReservations()
}

// reseatPassengers moves the passengers whose seats the resized bus lacks.
// It moves others too only if short rides have left no seat free on all of a passenger's legs.
func (u *departureUpdate) reseatPassengers() error {
	isRemoved := func(seat station.Seat) bool { return !u.HasSeat(seat) }
	var displaced, movable []station.Ticket
	for _, ticket := range u.tickets {
		switch {
		case ticket.State == station.TicketBoarded && isRemoved(ticket.Seat):
			return station.Errorf(
				station.CodeAlreadyBoarded,
				"ticket %s has boarded on seat %s, which this bus lacks; use a larger bus",
				ticket.Number.String(),
				ticket.Seat.String(),
			)
		case ticket.State == station.TicketBoarded || ticket.Seat == 0 || ticket.Seat.IsChildPlace():
			continue
		case isRemoved(ticket.Seat):
			displaced = append(displaced, ticket)
		}
		movable = append(movable, ticket)
	}
	if u.planSeats(movable, station.ClaimAllotted) == nil && u.planSeats(displaced, station.ClaimAllotted) == nil {
		return station.Errorf(
			station.CodeSoldOut,
			"%s has more seats sold, held or blocked than %d; use a larger bus, or move some passengers first",
			u.Trip,
			u.Seats,
		)
	}
	if err := u.checkNotAllotted(isRemoved); err != nil {
		return err
	}
	newSeats := u.planSeats(displaced)
	if newSeats == nil {
		if err := u.checkNotAllotted(func(seat station.Seat) bool { return !seat.IsChildPlace() }); err != nil {
			return err
		}
		newSeats = u.planSeats(movable)
	}
	for _, ticket := range movable {
		seat, isPlanned := newSeats[ticket.Number]
		if !isPlanned || seat == ticket.Seat {
			continue
		}
		// The first entry frees all the old seats, because one ticket may take another's.
		u.auditEntry.RemovedClaims = append(u.auditEntry.RemovedClaims, ticket.Claim())
		ride := station.Ride{Departure: u.Departure, Legs: ticket.Legs}
		u.moveTicket(u.tx.NewEntry(station.KindMove), ticket, ride, seat, u.seats)
	}
	return nil
}

// planSeats returns a seat for each of tickets, its own where possible, or nil. Claims of the ignored kinds do not
// take a seat. Seating the tickets in boarding order never fails while the bus has room on every leg.
func (u *departureUpdate) planSeats(
	tickets []station.Ticket,
	ignored ...station.ClaimKind,
) map[station.TicketNumber]station.Seat {
	seatMap := &seating.SeatMap{}
	seatMap.Add(u.seats.AllClaims()...)
	seatMap.Remove(station.ListTicketClaims(tickets...)...)
	inBoardingOrder := slices.SortedStableFunc(slices.Values(tickets), func(a, b station.Ticket) int {
		return cmp.Or(cmp.Compare(a.Legs.From, b.Legs.From), cmp.Compare(a.Seat, b.Seat))
	})
	newSeats := map[station.TicketNumber]station.Seat{}
	for _, ticket := range inBoardingOrder {
		request := seating.Request{
			Ride:      station.Ride{Departure: u.Departure, Legs: ticket.Legs},
			SeatCount: 1,
			Preferred: []station.Seat{ticket.Seat},
		}
		ticket.Seat = sliceutil.First(seating.FirstSeats(request.FindCandidates(seatMap, u.now, ignored...)))
		if ticket.Seat == 0 {
			return nil
		}
		seatMap.Add(ticket.Claim())
		newSeats[ticket.Number] = ticket.Seat
	}
	return newSeats
}
