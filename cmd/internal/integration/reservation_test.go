package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/ticketing"
)

func newJourneysRequest(passengerCount int, rides ...station.Ride) ticketing.SaleRequest {
	request := ticketing.SaleRequest{
		Key:        station.NewIdempotencyKey(),
		Passengers: make([]ticketing.Passenger, passengerCount),
		Payments:   []station.Payment{{Method: station.MethodCash}},
	}
	for _, ride := range rides {
		request.Journeys = append(
			request.Journeys,
			ticketing.Journey{Departure: ride.ID, From: ride.From(), To: ride.To()},
		)
	}
	return request
}

func newReservationRequest(passengerCount int, rides ...station.Ride) ticketing.ReservationRequest {
	request := ticketing.ReservationRequest{SaleRequest: newJourneysRequest(passengerCount, rides...)}
	request.Payments = nil
	request.Buyer = station.Buyer{Name: "Buyer B", Phone: "100 0000 1234"}
	return request
}

func newPaymentRequest(reservation *station.Reservation) ticketing.PaymentRequest {
	return ticketing.PaymentRequest{
		Key:         station.NewIdempotencyKey(),
		Reservation: reservation.ID,
		Payments:    []station.Payment{{Method: station.MethodCard}},
	}
}

// requireReservation reserves seats on ride at node, one for each passenger.
func requireReservation(
	t *testing.T, node *wickettest.Node, ride station.Ride, seats ...station.Seat,
) *station.Reservation {
	t.Helper()
	request := newReservationRequest(len(seats), ride)
	request.Journeys[0].Seats = seats
	reservation, err := node.Reserve(t.Context(), request)
	require.NoError(t, err)
	return reservation
}

func requirePayment(t *testing.T, node *wickettest.Node, reservation *station.Reservation) station.Order {
	t.Helper()
	order, err := node.PayReservation(t.Context(), newPaymentRequest(reservation))
	require.NoError(t, err)
	return order
}

func TestReservation_ConcurrentTerminals(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		const callCount, sellerLimit = 8, 3
		cluster := newCluster(t, backend)
		cluster.SetRule("seller_hold_seats", sellerLimit)
		nodes := addNodes(cluster, 2, station.TerminalChannel)
		ride := cluster.FindRide("A", "C", oneDay)

		reservation := requireReservation(t, nodes[0], ride, 7, 8)
		errs := runConcurrently(callCount, func(index int) error {
			return getError(nodes[index%2].PayReservation(t.Context(), newPaymentRequest(reservation)))
		})
		require.Equal(t, map[station.ErrorCode]int{"": 1, station.CodeWrongState: callCount - 1}, countErrorCodes(errs))
		require.Equal(t, []station.Seat{7, 8}, listTicketSeats(cluster.ListTickets()))

		requests := make([]ticketing.ReservationRequest, callCount)
		errs = runConcurrently(callCount, func(index int) error {
			requests[index] = newReservationRequest(1, ride)
			requests[index].Seller = "shop"
			return getError(nodes[index%2].Reserve(t.Context(), requests[index]))
		})
		counts := countErrorCodes(errs)
		require.LessOrEqual(t, counts[""], sellerLimit)
		require.Equal(t, callCount, counts[""]+counts[station.CodeRateLimited])
		requireSeatsLeft(t, nodes[0], ride, ride.Seats-2-counts[""])
		require.Equal(t, reservation.Total, requireAuditPasses(t, cluster).Net)
	})
}

func TestPayReservation_LostResponseIsNotUndone(t *testing.T) {
	t.Parallel()
	cluster, kiosk, _ := newClusterWithKiosk(t, wickettest.BackendMySQL)
	waitForAllotments(t, kiosk)
	reservation := requireReservation(t, kiosk, cluster.FindRide("A", "C", 3*oneDay), 3)
	request := newPaymentRequest(reservation)

	var err error
	runWithLostResponse(t, cluster, kiosk, func() { _, err = kiosk.PayReservation(t.Context(), request) })
	wickettest.RequireErrorCode(t, err, station.CodeInDoubt)
	kiosk.Reconnect()

	order, err := kiosk.PayReservation(t.Context(), request)
	require.NoError(t, err)
	requireLedgerMatches(t, cluster, order)
	requireNetWithoutConflicts(t, cluster, reservation.Total)
}

func TestUpload_JourneysAndReservationsOnReclaimedSeats(t *testing.T) {
	t.Parallel()
	cluster, kiosk, first := newClusterWithKiosk(t, wickettest.BackendMySQL)
	second := cluster.FindRide("A", "C", 3*time.Hour)
	kiosk.WaitForSeats(second, kioskSeatCount)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	kiosk.DisconnectLedger()
	order := requireSale(t, kiosk, newJourneysRequest(2, first, second))
	offline, err := kiosk.Reserve(t.Context(), newReservationRequest(2, first))
	require.NoError(t, err)
	wickettest.RequireErrorCode(t,
		getError(kiosk.PayReservation(t.Context(), newPaymentRequest(offline))), station.CodeNeedsLedger)
	markAsStopped(t, cluster, kiosk)
	require.NoError(t, cluster.AdminApp.Admin.ReclaimSeats(t.Context(), station.Actor{}, "K1"))

	// On the second bus, one of the order's seats is sold again, and the other is reserved.
	requireSale(t, channel, newSeatSaleRequest(second, order.Tickets[2].Seat))
	online := requireReservation(t, channel, second, order.Tickets[3].Seat)
	requireSale(t, channel, newSeatSaleRequest(first, offline.Tickets[0].Seat))
	kiosk.Reconnect()

	require.Equal(t, order.Tickets[2].Number, requireOpenConflicts(t, cluster, 1)[0].Ticket)
	require.NotEqual(t, order.Tickets[3].Seat, requirePayment(t, channel, online).Tickets[0].Seat)
	paidSeats := listTicketSeats(requirePayment(t, channel, offline).Tickets)
	require.Contains(t, paidSeats, offline.Tickets[1].Seat)
	require.NotContains(t, paidSeats, offline.Tickets[0].Seat)
	requireAuditPasses(t, cluster)
}

func TestRecovery_RestoresReservations(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 2)
	paidAfterBackup := requireReservation(t, nodes[0], ride, 1)
	restoreLedger := cluster.DumpLedger()
	firstOrder := requirePayment(t, nodes[1], paidAfterBackup)
	released := requireReservation(t, nodes[0], ride, 2)
	require.NoError(t, nodes[1].ReleaseReservation(t.Context(), station.Actor{}, released.ID))
	secondOrder := requirePayment(t, nodes[0], requireReservation(t, nodes[1], ride, 2))
	open := requireReservation(t, nodes[1], ride, 3)

	restoreLedger()
	require.NoError(t, cluster.Redis.Flush())
	waitForRecoveryEnd(t, nodes...)

	for _, ended := range []*station.Reservation{paidAfterBackup, released} {
		_, err := nodes[0].PayReservation(t.Context(), newPaymentRequest(ended))
		wickettest.RequireErrorCode(t, err, station.CodeWrongState)
	}
	requireSaleError(t, nodes[0], newSeatSaleRequest(ride, 3), station.CodeSeatTaken)
	requireLedgerMatches(t, cluster, firstOrder, secondOrder, requirePayment(t, nodes[0], open))
	requireNetWithoutConflicts(t, cluster, 3*ride.Fare)
}

func TestDispatch_Reservations(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{SeatCount: 6})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	service := cluster.AdminApp.Admin
	ride, target := cluster.FindRide("A", "C", oneDay), cluster.FindRide("A", "C", oneDay+time.Hour)
	requireSale(t, kiosk, newSeatSaleRequest(ride, 6))
	party := requireReservation(t, kiosk, ride, 2, 5)
	single := requireReservation(t, kiosk, ride, 1)

	_, err := service.BlockSeats(t.Context(), dispatcher, ride.ID, []station.Seat{5}, nil)
	require.ErrorContains(t, err, party.ID.String())
	_, err = service.SwapBus(t.Context(), dispatcher, ride.ID, admin.Bus{Seats: 3})
	require.ErrorContains(t, err, "no room for reservation "+party.ID.String())
	swapped, err := service.SwapBus(t.Context(), dispatcher, ride.ID, admin.Bus{Seats: 4})
	require.NoError(t, err)
	require.Len(t, swapped.MovedReservations, 1)
	require.Equal(t, []station.Seat{2, 4}, listTicketSeats(swapped.MovedReservations[0].Tickets))
	require.NoError(t, kiosk.App.Client.RefreshCatalog(t.Context()))
	requireSeatsLeft(t, kiosk, ride, 0)

	cancelled, err := service.CancelDeparture(t.Context(), dispatcher, ride.ID)
	require.NoError(t, err)
	require.Len(t, cancelled.Reservations, 2)
	wickettest.RequireErrorCode(t,
		getError(kiosk.PayReservation(t.Context(), newPaymentRequest(single))), station.CodeSalesClosed)

	// The target has room for the passenger with a ticket, and for one more.
	kiosk.MustSell(target, 4)
	moved, err := service.MovePassengers(t.Context(), dispatcher, ride.ID, target.ID, nil)
	require.NoError(t, err)
	require.Len(t, moved.Reservations, 1)
	require.Equal(t, party.ID, moved.Reservations[0].ID)
	requireSeatsLeft(t, kiosk, target, 0)
	require.Equal(t, target.ID, requirePayment(t, kiosk, single).Tickets[0].Departure)
	requireAuditPasses(t, cluster)
}

func TestReservation_KeepsPricesAndExtras(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	cluster.DefinePrices()
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	request := newReservationRequest(3, cluster.FindRide("A", "C", oneDay), cluster.FindRide("A", "C", 2*oneDay))
	request.Passengers[1].FareType = station.FareHalf
	request.Passengers[2].FareType = station.FareFreeChild
	request.Extras = []ticketing.ExtraRequest{{ID: "luggage", Count: 1}}
	reservation, err := kiosk.Reserve(t.Context(), request)
	require.NoError(t, err)
	cluster.SetRule("half_fare_percent", 60)

	order := requirePayment(t, kiosk, reservation)

	const expectedTotal station.Money = 2*(90_00+45_00) + 4*1_01 + 10_03 // fares, station fees and luggage
	require.Equal(t, expectedTotal, reservation.Total)
	require.Equal(t, expectedTotal, order.Total)
	require.Equal(t, listTicketSeats(reservation.Tickets), listTicketSeats(order.Tickets))
	for _, extra := range order.Extras {
		require.Contains(t, listTicketNumbers(order.Tickets), extra.Ticket)
	}
	requireNumberRange(t, 1, 6, order)
	requireNetWithoutConflicts(t, cluster, expectedTotal)
}

func TestAudit_FindsInconsistentReservations(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 1)
	requireReservation(t, nodes[0], ride, 1)
	executeSQL(t, cluster, "UPDATE reservations SET state = 'paid'")

	report, err := newAuditor(cluster).Run(t.Context())

	require.NoError(t, err)
	var checks []station.AuditCheck
	for _, violation := range report.Violations {
		checks = append(checks, violation.Check)
	}
	require.ElementsMatch(t,
		[]station.AuditCheck{station.CheckSeatWithoutReservation, station.CheckReservationWithoutOrder}, checks)
}

func TestReservation_ExpiredSeatsAreAllottedAgain(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 4})
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", 2*time.Hour)
	request := newReservationRequest(ride.Seats, ride)
	request.Expires = cluster.Now().Add(10 * time.Minute)
	_, err := channel.Reserve(t.Context(), request)
	require.NoError(t, err)
	cluster.AdvanceClock(11 * time.Minute)

	kiosk := cluster.AddNode("K1", station.TerminalKiosk)

	kiosk.WaitForSeats(ride, 1)
	kiosk.DisconnectLedger()
	require.NotZero(t, kiosk.MustSell(ride, 1).Tickets[0].Seat)
}
