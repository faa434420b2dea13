package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/sample"
	"wicket/station/ticketing"
)

// oddLegFare makes half fares and refund fees need rounding.
const oddLegFare station.Money = 45_05

// newStandaloneWindow returns a standalone cluster and its window. Each bus has 20 seats, at oddLegFare a leg.
func newStandaloneWindow(t *testing.T) (*wickettest.Cluster, *wickettest.Node) {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Timetable: sample.NewLineTimetable(wickettest.Stops, 48, 20, oddLegFare),
	})
	return cluster, cluster.AddNode("W1", station.TerminalWindow)
}

// setLeadTime sets the cluster's clock to leadTime before ride departs.
func setLeadTime(cluster *wickettest.Cluster, ride station.Ride, leadTime time.Duration) {
	setClock(cluster, ride.Departs().Add(-leadTime))
}

// newPartySaleRequest returns a request with one passenger for each of fareTypes.
func newPartySaleRequest(ride station.Ride, fareTypes ...station.FareType) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, len(fareTypes))
	for i, fareType := range fareTypes {
		request.Passengers[i].FareType = fareType
	}
	return request
}

func TestSell_FareTypesAndFreeChildren(t *testing.T) {
	t.Parallel()
	const full, half, free = station.FareFull, station.FareHalf, station.FareFreeChild
	const halfFare station.Money = 22_53
	cluster, window := newStandaloneWindow(t)
	ride := cluster.FindRide("A", "B", oneDay)
	requireSaleError(t, window, newPartySaleRequest(ride, full, free, free), station.CodeInvalid)
	requireSaleError(t, window, newPartySaleRequest(ride, half, free), station.CodeInvalid)
	order := requireSale(t, window, newPartySaleRequest(ride, full, free, full, half, half))
	adult, child := order.Tickets[0], order.Tickets[1]
	require.Equal(t, 2*oddLegFare+2*halfFare, order.Total)
	require.True(t, child.Seat.IsChildPlace())
	requireSeatsLeft(t, window, ride, 16)
	requireSale(t, window, newPartySaleRequest(ride, full, free))
	requireSaleError(t, window, newPartySaleRequest(ride, full, free), station.CodeSoldOut)

	laterRide := cluster.FindRide("A", "B", 2*oneDay)
	_, err := window.Exchange(t.Context(), newExchangeRequest(laterRide, child))
	wickettest.RequireErrorCode(t, err, station.CodeInvalid)
	exchange, err := window.Exchange(t.Context(), newExchangeRequest(laterRide, adult, child))
	require.NoError(t, err)
	// The order's other adult is on another departure, so this refund would leave the child unaccompanied.
	_, err = window.Refund(t.Context(), newRefundRequest(exchange.Issued[0]))
	wickettest.RequireErrorCode(t, err, station.CodeWrongState)
	requireRefund(t, window, exchange.Issued...)
	requireSale(t, window, newPartySaleRequest(ride, full, free))
}

func TestSell_SalesPeriodAndPartySize(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	tooEarly := cluster.FindRide("A", "B", 16*oneDay)
	requireSaleError(t, window, wickettest.NewSaleRequest(tooEarly, 1), station.CodeSalesClosed)
	ride := cluster.FindRide("A", "B", 15*oneDay)
	requireSaleError(t, window, wickettest.NewSaleRequest(ride, 11), station.CodeInvalid)
	window.MustSell(ride, 10)
	setLeadTime(cluster, ride, 6*time.Minute)
	window.MustSell(ride, 1)

	setLeadTime(cluster, ride, 5*time.Minute)
	lateRequest := wickettest.NewSaleRequest(ride, 1)
	requireSaleError(t, window, lateRequest, station.CodeSalesClosed)
	_, err := window.HoldSeats(t.Context(), newHoldRequest(ride, 1))
	wickettest.RequireErrorCode(t, err, station.CodeSalesClosed)
	lateRequest.Approver = "Supervisor"
	requireSale(t, window, lateRequest)
}

func TestHoldSeats_AdjacentSeatsAndClerkExpiry(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	ride := cluster.FindRide("A", "C", oneDay)
	requireSale(t, window, newSeatSaleRequest(ride, 2, 5))
	request := newHoldRequest(ride, 3)
	request.Operator = "Clerk 07"
	hold, err := window.HoldSeats(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []station.Seat{7, 8, 9}, hold.Seats)
	require.Equal(t, 3*time.Minute, hold.Expires.Sub(cluster.Now()).Round(time.Minute))
}

func TestVoid_SameShiftWithinTenMinutes(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	clerk := station.Actor{Operator: "Clerk 07"}
	_, err := window.Shifts.Open(clerk, 0)
	require.NoError(t, err)
	saleRequest := wickettest.NewSaleRequest(cluster.FindRide("A", "B", oneDay), 3)
	saleRequest.Actor = clerk
	tickets := requireSale(t, window, saleRequest).Tickets
	voidTicket := func(actor station.Actor, ticket station.Ticket) (station.Receipt, error) {
		request := newVoidRequest(ticket)
		request.Actor = actor
		return window.Void(t.Context(), request)
	}

	_, err = voidTicket(station.Actor{}, tickets[0])
	wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)
	cluster.AdvanceClock(9 * time.Minute)
	receipt, err := voidTicket(clerk, tickets[0])
	require.NoError(t, err)
	require.Zero(t, receipt.Fee)
	require.Equal(t, -oddLegFare, station.SumPayments(receipt.Payments))

	cluster.AdvanceClock(time.Minute)
	_, err = voidTicket(clerk, tickets[1])
	wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)
	clerk.Approver = "Supervisor"
	_, err = voidTicket(clerk, tickets[1])
	require.NoError(t, err)
}

func TestRefund_FeeDependsOnLeadTime(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	ride := cluster.FindRide("A", "B", oneDay)
	tickets := window.MustSell(ride, 7).Tickets
	// A fare increase after the sale must not affect the fees.
	override := station.FareOverride{From: "A", To: "B", Fare: 99_00}
	updateCatalog(t, cluster, func(tx *admin.Tx) {
		tx.Put(station.NewRecord(station.RecordFare, override.RecordID(), override))
	})
	requireRefundFee := func(ticket station.Ticket, expectedFee station.Money) {
		t.Helper()
		quote, err := cluster.AdminApp.Queries.QuoteRefund(t.Context(), newRefundRequest(ticket))
		require.NoError(t, err)
		require.Equal(t, expectedFee, quote.Fee)
		receipt := requireRefund(t, window, ticket)
		require.Equal(t, expectedFee, receipt.Fee)
		require.Equal(t, oddLegFare-expectedFee, receipt.Refunded)
		require.Equal(t, expectedFee-oddLegFare, station.SumPayments(receipt.Payments))
	}
	for i, step := range []struct {
		leadMinutes int
		expectedFee station.Money
	}{{121, 4_51}, {120, 9_01}, {1, 9_01}, {0, 22_53}, {-59, 22_53}} {
		// The clock is always just past the minute.
		setLeadTime(cluster, ride, time.Duration(step.leadMinutes)*time.Minute-time.Millisecond)
		requireRefundFee(tickets[i], step.expectedFee)
	}
	setLeadTime(cluster, ride, -61*time.Minute)
	_, err := window.Refund(t.Context(), newRefundRequest(tickets[5]))
	wickettest.RequireErrorCode(t, err, station.CodeTooLate)

	putCancelledDeparture(t, cluster, ride)
	requireRefundFee(tickets[5], 0) // Before the window has polled the cancellation.
}

func TestExchange_OnceAndAtomic(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	exchangeTickets := func(target station.Ride, tickets ...station.Ticket) (station.Receipt, error) {
		return window.Exchange(t.Context(), newExchangeRequest(target, tickets...))
	}
	ride := cluster.FindRide("A", "B", oneDay)
	longerRide := cluster.FindRide("A", "C", 2*oneDay)
	almostFullRide := cluster.FindRide("A", "B", 3*oneDay)
	tickets := window.MustSell(ride, 3).Tickets
	longerTicket := window.MustSell(longerRide, 1).Tickets[0]
	window.MustSell(almostFullRide, 10)
	window.MustSell(almostFullRide, 9)
	_, err := exchangeTickets(almostFullRide, tickets[:2]...)
	wickettest.RequireErrorCode(t, err, station.CodeSoldOut)
	requireSeatsLeft(t, window, ride, 17)

	setLeadTime(cluster, ride, 61*time.Minute)
	upgrade, err := exchangeTickets(longerRide, tickets[:2]...)
	require.NoError(t, err)
	require.Equal(t, 2*oddLegFare, station.SumPayments(upgrade.Payments))
	require.Equal(t, []station.TicketNumber{24, 25}, listTicketNumbers(upgrade.Issued))
	requireSeatsLeft(t, window, ride, 19)
	_, err = exchangeTickets(almostFullRide, upgrade.Issued[0])
	wickettest.RequireErrorCode(t, err, station.CodeWrongState)
	downgrade, err := exchangeTickets(almostFullRide, longerTicket)
	require.NoError(t, err)
	require.Equal(t, -oddLegFare, station.SumPayments(downgrade.Payments))

	setLeadTime(cluster, ride, 59*time.Minute)
	_, err = exchangeTickets(longerRide, tickets[2])
	wickettest.RequireErrorCode(t, err, station.CodeTooLate)
}

func TestSell_OneTicketPerIDOnRealNameDeparture(t *testing.T) {
	t.Parallel()
	const passengerID = "X0000000012345"
	cluster, window := newStandaloneWindow(t)
	cluster.SetRule("real_name_routes", "Line")
	ride := cluster.FindRide("A", "B", oneDay)
	laterRide := cluster.FindRide("A", "B", 2*oneDay)
	requireSaleError(t, window, newRealNameSaleRequest(ride, " - "), station.CodeInvalid)
	order := requireSale(t, window, newRealNameSaleRequest(ride, passengerID))
	requireSaleError(t, window, newRealNameSaleRequest(ride, "ｘ000 0000 012345"), station.CodeDuplicatePassenger)
	requireSale(t, window, newRealNameSaleRequest(laterRide, passengerID))
	_, err := window.Exchange(t.Context(), newExchangeRequest(laterRide, order.Tickets...))
	wickettest.RequireErrorCode(t, err, station.CodeDuplicatePassenger)
	requireRefund(t, window, order.Tickets...)
	requireNumberRange(t, 3, 3, requireSale(t, window, newRealNameSaleRequest(ride, passengerID)))
}

func TestSell_BusinessDay(t *testing.T) {
	t.Parallel()
	cluster, window := newStandaloneWindow(t)
	cluster.SetRule("day_cut_hour", 3)
	ride := cluster.FindRide("A", "B", 2*oneDay)
	for timestamp, expected := range map[string]station.Date{
		"2027-03-01T15:50:00Z": 20270301,
		"2027-03-01T18:50:00Z": 20270301,
		"2027-03-01T23:30:00Z": 20270302,
	} {
		now, err := time.Parse(time.RFC3339, timestamp)
		require.NoError(t, err)
		setClock(cluster, now)
		require.Equal(t, expected, window.MustSell(ride, 1).Sold.Day, "sale at %s", timestamp)
	}
}
