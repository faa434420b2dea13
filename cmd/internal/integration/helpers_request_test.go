package integration

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func newRefundRequest(tickets ...station.Ticket) ticketing.RefundRequest {
	return ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Tickets: listTicketNumbers(tickets)}
}

func newVoidRequest(tickets ...station.Ticket) ticketing.VoidRequest {
	return ticketing.VoidRequest{Key: station.NewIdempotencyKey(), Tickets: listTicketNumbers(tickets)}
}

func newExchangeRequest(target station.Ride, tickets ...station.Ticket) ticketing.ExchangeRequest {
	return ticketing.ExchangeRequest{
		Key:       station.NewIdempotencyKey(),
		Tickets:   listTicketNumbers(tickets),
		Departure: target.ID,
		From:      target.From(),
		To:        target.To(),
	}
}

func newHoldRequest(ride station.Ride, seatCount int) ticketing.HoldRequest {
	return ticketing.HoldRequest{Departure: ride.ID, From: ride.From(), To: ride.To(), Count: seatCount}
}

// newSeatSaleRequest returns a request for one full fare on each of seats.
func newSeatSaleRequest(ride station.Ride, seats ...station.Seat) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, len(seats))
	request.Seats = seats
	return request
}

// newRealNameSaleRequest returns a request for one passenger with passengerID.
func newRealNameSaleRequest(ride station.Ride, passengerID string) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, 1)
	request.Passengers[0] = ticketing.Passenger{Name: "Passenger A", ID: passengerID}
	return request
}

// newPickupSaleRequest returns a request for one ticket that a buyer whose phone number ends in 1234 collects later.
func newPickupSaleRequest(ride station.Ride) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, 1)
	request.Pickup = true
	request.Buyer.Phone = "100 0000 1234"
	return request
}

// requireSale sells request at node, and fails the test on an error.
func requireSale(t *testing.T, node *wickettest.Node, request ticketing.SaleRequest) station.Order {
	t.Helper()
	order, err := node.Sell(t.Context(), request)
	require.NoError(t, err)
	return order
}

// requireSaleError fails the test unless node rejects request with the code expected.
func requireSaleError(t *testing.T, node *wickettest.Node, request ticketing.SaleRequest, expected station.ErrorCode) {
	t.Helper()
	_, err := node.Sell(t.Context(), request)
	wickettest.RequireErrorCode(t, err, expected)
}

// requireRefund refunds tickets at node, and fails the test on an error.
func requireRefund(t *testing.T, node *wickettest.Node, tickets ...station.Ticket) station.Receipt {
	t.Helper()
	receipt, err := node.Refund(t.Context(), newRefundRequest(tickets...))
	require.NoError(t, err)
	return receipt
}

// sellOrders sells orderCount orders of one ticket each.
func sellOrders(node *wickettest.Node, ride station.Ride, orderCount int) []station.Order {
	var orders []station.Order
	for range orderCount {
		orders = append(orders, node.MustSell(ride, 1))
	}
	return orders
}

// scanTicket boards ticket at gate by its QR code.
func scanTicket(t *testing.T, gate *wickettest.Node, ticket station.Ticket) error {
	_, err := gate.Board(t.Context(), ticketing.BoardRequest{Code: gate.Catalog().EncodeTicketCode(ticket)})
	return err
}

// runConcurrently calls fn with each index below callCount, each on its own goroutine, and returns the errors by index.
func runConcurrently(callCount int, fn func(index int) error) []error {
	errs := make([]error, callCount)
	var calls sync.WaitGroup
	for index := range callCount {
		calls.Go(func() { errs[index] = fn(index) })
	}
	calls.Wait()
	return errs
}

// newSaleRequests returns requestCount requests for one ticket, each with its own idempotency key.
func newSaleRequests(ride station.Ride, requestCount int) []ticketing.SaleRequest {
	requests := make([]ticketing.SaleRequest, requestCount)
	for i := range requests {
		requests[i] = wickettest.NewSaleRequest(ride, 1)
	}
	return requests
}

// sellConcurrently sends requests to nodes in round-robin order, all at once, and returns the results by index.
func sellConcurrently(
	t *testing.T, nodes []*wickettest.Node, requests []ticketing.SaleRequest,
) ([]station.Order, []error) {
	orders := make([]station.Order, len(requests))
	errs := runConcurrently(len(requests), func(index int) (err error) {
		orders[index], err = nodes[index%len(nodes)].Sell(t.Context(), requests[index])
		return err
	})
	return orders, errs
}

// requireConcurrentSales is sellConcurrently for requests that must all succeed.
func requireConcurrentSales(t *testing.T, nodes []*wickettest.Node, requests []ticketing.SaleRequest) []station.Order {
	t.Helper()
	orders, errs := sellConcurrently(t, nodes, requests)
	require.NoError(t, errors.Join(errs...))
	return orders
}

// getError returns the error of a call with two results.
func getError[T any](_ T, err error) error { return err }
