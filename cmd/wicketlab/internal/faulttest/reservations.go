package faulttest

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"wicket/cmd/wicketlab/internal/harness"
)

// The probabilities of journeys and reservations, in percent.
const (
	secondJourneyPercent = 12
	// reservePercent applies to orders on future days only. Today's buses must sell out at the end of the run,
	// and a reservation may outlive the run.
	reservePercent = 10
	// settlePercent is the share of actions that end a client's oldest reservation, if it has one.
	settlePercent = 40

	// How a reservation ends. The remainder is a payment that races a release.
	payPercent       = 70
	releasePercent   = 34
	doublePayPercent = 50
)

// openReservation is an acknowledged reservation that is neither paid nor released.
type openReservation struct {
	harness.Reservation
	key     string
	request harness.OrderRequest
}

// addJourney makes request an order of two journeys: its own ride, and the same ride on another departure of pool.
func (c *simulatedClient) addJourney(request *harness.OrderRequest, pool *departurePool) {
	second := request.Ride
	second.Departure = pool.sampleDeparture(c.rng, c.getProgress())
	if second == request.Ride {
		return
	}
	request.Journeys = []harness.Journey{{Ride: request.Ride, Hold: request.Hold}, {Ride: second}}
	request.Ride = harness.Ride{}
	request.Hold = ""
}

func (c *simulatedClient) reserveSeats(ctx context.Context, key string, request harness.OrderRequest) {
	request.Buyer.Phone = cmp.Or(request.Buyer.Phone, phonePrefix)
	send := func(ctx context.Context, api *harness.Client) (harness.Reservation, error) {
		return api.CreateReservation(ctx, key, request)
	}
	if reservation, err := c.newRequest("reserve", key).retryUntilDefinite(ctx, send); err == nil {
		c.reservations = append(c.reservations, openReservation{Reservation: reservation, key: key, request: request})
	}
}

// settleReservation pays or releases the client's oldest reservation, or races two such requests.
// At most one may succeed. If none does, as in an outage, the reservation stays for a later action.
func (c *simulatedClient) settleReservation(ctx context.Context) {
	reservation := c.reservations[0]
	var successCount atomic.Int32
	pay := c.preparePayment(reservation, &successCount)
	switch {
	case c.samplePercent(payPercent):
		runConcurrently(ctx, pay)
	case c.samplePercent(releasePercent):
		runConcurrently(ctx, c.prepareRelease(reservation, &successCount))
	case c.samplePercent(doublePayPercent):
		runConcurrently(ctx, pay, c.preparePayment(reservation, &successCount))
	default:
		runConcurrently(ctx, pay, c.prepareRelease(reservation, &successCount))
	}
	if successCount.Load() > 1 {
		c.report.addViolation(
			ViolationUnbalancedMoney,
			"reservation %s of key %s ended twice",
			reservation.ID,
			reservation.key,
		)
	}
	if successCount.Load() > 0 {
		c.reservations = c.reservations[1:]
	}
}

func (c *simulatedClient) preparePayment(reservation openReservation, successCount *atomic.Int32) preparedAction {
	key := c.newKey()
	request := c.newRequest("pay", key)
	send := func(ctx context.Context, api *harness.Client) (harness.Order, error) {
		return api.PayReservation(ctx, key, reservation.ID, reservation.request.Payment)
	}
	return func(ctx context.Context) {
		order, err := request.retryUntilDefinite(ctx, send)
		if code := harness.GetErrorCode(err); code == "sold_out" || code == "not_found" {
			c.report.addViolation(
				ViolationLostSale,
				"reservation %s of key %s: %v",
				reservation.ID,
				reservation.key,
				err,
			)
		}
		if err != nil {
			return
		}
		successCount.Add(1)
		c.history.recordSale(reservation.key, reservation.request, order)
		hasSeat := func(ticket harness.Ticket, seat string) bool { return ticket.Seat == seat }
		if order.Total != reservation.Total || !slices.EqualFunc(order.Tickets, reservation.Seats, hasSeat) {
			c.report.addViolation(ViolationIncorrectResponse, "%v became %v", reservation.Reservation, order)
		}
	}
}

func (c *simulatedClient) prepareRelease(reservation openReservation, successCount *atomic.Int32) preparedAction {
	request := c.newRequest("unreserve", reservation.ID)
	send := func(ctx context.Context, api *harness.Client) (struct{}, error) {
		return struct{}{}, api.ReleaseReservation(ctx, reservation.ID)
	}
	return func(ctx context.Context) {
		if _, err := request.retryUntilDefinite(ctx, send); err == nil {
			successCount.Add(1)
		}
	}
}
