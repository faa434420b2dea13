package faulttest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	maxHoldSeconds = 3
	// retainedPurchaseCount is the number of earlier purchases that a client keeps when it adds one.
	retainedPurchaseCount = 20
	maxPassengers         = 4
	phonePrefix           = "1380000" // followed by four random digits
)

// The probabilities of a client's choices, in percent. Where choices exclude each other, each
// applies only if those listed before it were not taken.
const (
	// The next action. The remainder is a refund that races an exchange.
	buyPercent          = 80
	repeatPercent       = 25
	refundPercent       = 50
	exchangePercent     = 60
	doubleRefundPercent = 50

	// The contents of an order, each independent of the others.
	todayPercent          = 4
	extraPassengerPercent = 20
	pickupPercent         = 6
	holdPercent           = 20

	// What follows a hold. The remainder is an immediate order.
	abandonHoldPercent = 10
	releaseHoldPercent = 10
	latePaymentPercent = 1

	// A kiosk's client turns to allotted seats after a rejection for lack of the ledger, and stays after a sale.
	assumeOfflinePercent = 90
	stayOfflinePercent   = 80
)

// simulatedClient runs one random action after another on one terminal and its peers.
type simulatedClient struct {
	*runner
	name     string
	terminal *terminal
	peers    []*terminal // includes terminal
	rng      *rand.Rand
	keyCount int
	// assumesOffline makes the client ask only for rides that its kiosk can sell from its allotment.
	assumesOffline bool
	purchases      []purchase        // recent orders, for later actions
	reservations   []openReservation // oldest first
}

// purchase is a successful order request and its response.
type purchase struct {
	key     string
	request harness.OrderRequest
	order   harness.Order
}

// newClient returns a client of the terminal at clientIndex, modulo the number of terminals.
func (r *runner) newClient(clientIndex int) *simulatedClient {
	terminal := r.cluster.terminals[clientIndex%len(r.cluster.terminals)]
	return &simulatedClient{
		runner:   r,
		name:     fmt.Sprintf("%s-%d", terminal.name, clientIndex),
		terminal: terminal,
		peers:    r.cluster.listPeers(terminal),
		rng:      rand.New(rand.NewPCG(r.Seed, uint64(clientIndex+1))), // Stream 0 is the faults'.
	}
}

// samplePercent returns true with a probability of percent in 100.
func (c *simulatedClient) samplePercent(percent int) bool { return c.rng.IntN(100) < percent }

// newKey returns an idempotency key that is unique in the run.
func (c *simulatedClient) newKey() string {
	c.keyCount++
	return fmt.Sprintf("%s-%d", c.name, c.keyCount)
}

// runRandomAction buys tickets, or acts once on an earlier purchase.
func (c *simulatedClient) runRandomAction(ctx context.Context) {
	if len(c.reservations) > 0 && c.samplePercent(settlePercent) {
		c.settleReservation(ctx)
		return
	}
	if c.samplePercent(extrasAlonePercent) {
		c.buyExtrasAlone(ctx)
		return
	}
	if len(c.purchases) == 0 || c.samplePercent(buyPercent) {
		c.buyTickets(ctx)
		return
	}
	index := c.rng.IntN(len(c.purchases))
	previous := c.purchases[index]
	c.purchases = slices.Delete(c.purchases, index, index+1)
	ticket := previous.order.Tickets[c.rng.IntN(len(previous.order.Tickets))]
	switch {
	case previous.request.Pickup:
		c.collectOrder(ctx, previous)
	case c.samplePercent(repeatPercent):
		c.repeatOrder(ctx, previous)
	case c.samplePercent(refundPercent):
		runConcurrently(ctx, c.prepareRefund(ticket))
	case c.samplePercent(exchangePercent):
		runConcurrently(ctx, c.prepareExchange(ticket))
	case c.samplePercent(doubleRefundPercent):
		runConcurrently(ctx, c.prepareRefund(ticket), c.prepareRefund(ticket))
	default:
		runConcurrently(ctx, c.prepareRefund(ticket), c.prepareExchange(ticket))
	}
}

func (c *simulatedClient) buyTickets(ctx context.Context) {
	key := c.newKey()
	pool, request := c.generateOrder(key)
	if c.samplePercent(holdPercent) {
		if shouldOrder := c.holdSeats(ctx, &request); !shouldOrder {
			return
		}
	}
	if c.samplePercent(secondJourneyPercent) {
		c.addJourney(&request, pool)
	}
	if pool == c.departures.future && c.samplePercent(reservePercent) {
		c.reserveSeats(ctx, key, request)
		return
	}
	order, err := c.createOrder(ctx, "order", key, request)
	if err == nil {
		c.history.recordSale(key, request, order)
		c.purchases = c.purchases[max(0, len(c.purchases)-retainedPurchaseCount):]
		c.purchases = append(c.purchases, purchase{key: key, request: request, order: order})
		c.assumesOffline = c.assumesOffline && c.samplePercent(stayOfflinePercent)
		return
	}
	switch harness.GetErrorCode(err) {
	case "sold_out":
		pool.recordSoldOut(request.Departure)
	case "seats_unreachable", "needs_ledger":
		c.assumesOffline = c.terminal.kind == harness.TerminalKiosk && c.samplePercent(assumeOfflinePercent)
		sleepContext(ctx, retryInterval)
	}
}

// createOrder sends request until its response is definite. The report counts the response under operation.
func (c *simulatedClient) createOrder(
	ctx context.Context, operation, key string, request harness.OrderRequest,
) (harness.Order, error) {
	send := func(ctx context.Context, api *harness.Client) (harness.Order, error) {
		return api.CreateOrder(ctx, key, request)
	}
	return c.newRequest(operation, key).retryUntilDefinite(ctx, send)
}

// generateOrder returns a random order, and the pool of its departure.
// Each passenger's name is key, which links the ledger's tickets to the request.
func (c *simulatedClient) generateOrder(key string) (*departurePool, harness.OrderRequest) {
	pool, ride := c.generateRide()
	methods := []string{"card", "wallet"}
	if !c.terminal.isChannel() {
		methods = append(methods, "cash")
	}
	request := harness.OrderRequest{
		Ride:       ride,
		Passengers: []harness.Passenger{{FareType: "full", Name: key}},
		Payment:    harness.Payment{Method: methods[c.rng.IntN(len(methods))]},
	}
	for len(request.Passengers) < maxPassengers && c.samplePercent(extraPassengerPercent) {
		request.Passengers = append(request.Passengers, harness.Passenger{FareType: "half", Name: key})
	}
	if c.samplePercent(withExtrasPercent) {
		request.Extras = c.generateExtras()
	}
	if c.samplePercent(pickupPercent) {
		request.Pickup = true
		request.Buyer.Phone = fmt.Sprintf("%s%04d", phonePrefix, c.rng.IntN(10_000))
	}
	return pool, request
}

// generateRide returns a random ride, and the pool of its departure.
func (c *simulatedClient) generateRide() (*departurePool, harness.Ride) {
	fromIndex := c.rng.IntN(harness.MaxLegCount)
	if c.assumesOffline {
		fromIndex = c.terminal.stopIndex
	}
	pool := c.departures.future
	availableFraction := 1.0
	if c.assumesOffline || c.samplePercent(todayPercent) {
		pool = c.departures.today
		availableFraction = c.getProgress()
	}
	toIndex := fromIndex + 1 + c.rng.IntN(harness.MaxLegCount-fromIndex)
	departure := pool.sampleDeparture(c.rng, availableFraction)
	return pool, harness.Ride{Departure: departure, From: harness.Stops[fromIndex], To: harness.Stops[toIndex]}
}

// holdSeats holds the seats of request and sets request.Hold. If the hold fails, the client orders without one.
func (c *simulatedClient) holdSeats(ctx context.Context, request *harness.OrderRequest) (shouldOrder bool) {
	holdRequest := harness.HoldRequest{
		Ride:       request.Ride,
		Count:      len(request.Passengers),
		TTLSeconds: 1 + c.rng.IntN(maxHoldSeconds),
	}
	send := func(ctx context.Context, api *harness.Client) (string, error) { return api.HoldSeats(ctx, holdRequest) }
	holdID, err := c.newRequest("hold", c.name).retryUntilDefinite(ctx, send)
	request.Hold = holdID
	if err != nil {
		return true
	}
	switch {
	case c.samplePercent(abandonHoldPercent):
		return false
	case c.samplePercent(releaseHoldPercent):
		c.releaseHold(ctx, holdID)
		return false
	case c.samplePercent(latePaymentPercent):
		sleepContext(ctx, time.Duration(holdRequest.TTLSeconds)*time.Second)
	}
	return true
}

func (c *simulatedClient) releaseHold(ctx context.Context, holdID string) {
	send := func(ctx context.Context, api *harness.Client) (struct{}, error) {
		return struct{}{}, api.ReleaseHold(ctx, holdID)
	}
	_, _ = c.newRequest("release", holdID).retryUntilDefinite(ctx, send) // It reports any unexpected error itself.
}

// repeatOrder sends a successful request again under its key, and checks that the response is the same order.
func (c *simulatedClient) repeatOrder(ctx context.Context, previous purchase) {
	order, err := c.createOrder(ctx, "repeat", previous.key, previous.request)
	isSameOrder := order.ID == previous.order.ID && slices.Equal(order.Tickets, previous.order.Tickets)
	switch {
	case err == nil && !isSameOrder:
		c.report.addViolation(ViolationIncorrectResponse, "key %s first got %v, then %v",
			previous.key, previous.order, order)
	case isDefiniteRejection(err):
		c.report.addViolation(ViolationIncorrectResponse, "key %s first got order %s, then %v",
			previous.key, previous.order.ID, err)
	}
}

// collectOrder picks up an order, and checks that its pickup code does not return another one.
func (c *simulatedClient) collectOrder(ctx context.Context, previous purchase) {
	code := previous.order.PickupCode
	phoneLast4 := strings.TrimPrefix(previous.request.Buyer.Phone, phonePrefix)
	send := func(ctx context.Context, api *harness.Client) (harness.Order, error) {
		return api.CollectOrder(ctx, code, phoneLast4)
	}
	order, err := c.newRequest("pickup", code).retryUntilDefinite(ctx, send)
	if err == nil && order.ID != previous.order.ID {
		c.report.addViolation(ViolationIncorrectResponse, "code %s of order %s picked up order %s",
			code, previous.order.ID, order.ID)
	}
}

// preparedAction has made all its random choices, so it can run on another goroutine than its client's.
type preparedAction func(context.Context)

// runConcurrently runs actions at the same time, and waits for them. Of several on one ticket, at most one may succeed.
func runConcurrently(ctx context.Context, actions ...preparedAction) {
	var running sync.WaitGroup
	for _, action := range actions {
		running.Go(func() { action(ctx) })
	}
	running.Wait()
}

func (c *simulatedClient) prepareRefund(ticket harness.Ticket) preparedAction {
	key := c.newKey()
	request := c.newRequest("refund", key)
	send := func(ctx context.Context, api *harness.Client) (harness.Refund, error) {
		return api.RefundTicket(ctx, key, ticket.Number)
	}
	return func(ctx context.Context) {
		requestedAt := time.Now()
		if refund, err := request.retryUntilDefinite(ctx, send); err == nil {
			c.history.recordRefund(ticket, requestedAt, refund)
		}
	}
}

func (c *simulatedClient) prepareExchange(ticket harness.Ticket) preparedAction {
	key := c.newKey()
	departure := c.departures.future.sampleDeparture(c.rng, 1)
	if departure == ticket.Departure { // A ticket cannot be exchanged for its own ride.
		departure = c.departures.today.sampleDeparture(c.rng, c.getProgress())
	}
	request := c.newRequest("exchange", key)
	send := func(ctx context.Context, api *harness.Client) (harness.Order, error) {
		return api.ExchangeTicket(ctx, key, ticket.Number, departure)
	}
	return func(ctx context.Context) {
		requestedAt := time.Now()
		if order, err := request.retryUntilDefinite(ctx, send); err == nil {
			c.history.recordExchange(ticket, requestedAt, departure, order)
		}
	}
}
