package integration

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/seating"
)

// requireAllPassengersSeated requires that the audit passes without an open conflict, and that every valid ticket
// has a seat that exists on its departure.
func requireAllPassengersSeated(t *testing.T, cluster *wickettest.Cluster) {
	t.Helper()
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
	for _, ticket := range cluster.ListTickets() {
		departure, err := cluster.AdminApp.Client.Catalog().FindDeparture(ticket.Departure)
		require.NoError(t, err)
		if ticket.State.IsValidForTravel() {
			require.NotZero(t, ticket.Seat, "ticket %s", ticket.Number)
			require.True(t, departure.HasSeat(ticket.Seat), "ticket %s has seat %s of %d, with %v blocked",
				ticket.Number, ticket.Seat, departure.Seats, departure.Blocked)
		}
	}
}

func TestDispatch_ConcurrentSalesKeepValidSeats(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 200})
		adminService := cluster.AdminApp.Admin
		nodes := addNodes(cluster, 2, station.TerminalChannel)
		ride := cluster.FindRide("A", "C", oneDay)
		targetRide := cluster.FindRide("A", "C", oneDay+time.Hour)
		requireSale(t, nodes[0], newSeatSaleRequest(ride, 200))
		var buyers sync.WaitGroup
		defer buyers.Wait()
		for index := range 6 {
			buyers.Go(func() {
				for range 15 {
					_, err := nodes[index%len(nodes)].Sell(ctx, wickettest.NewSaleRequest(ride, 1))
					if station.GetErrorCode(err) != station.CodeSalesClosed {
						assert.NoError(t, err)
					}
				}
			})
		}

		swapResult, err := adminService.SwapBus(ctx, dispatcher, ride.ID, admin.Bus{Vehicle: "B-1", Seats: 100})
		require.NoError(t, err)
		require.Len(t, swapResult.Moved, 1)
		_, err = adminService.BlockSeats(ctx, dispatcher, ride.ID, []station.Seat{99, 100}, nil)
		require.NoError(t, err)
		moveResult, err := adminService.MovePassengers(ctx, dispatcher, ride.ID, targetRide.ID, nil)
		require.NoError(t, err)
		buyers.Wait()

		tickets := cluster.ListTickets()
		require.Len(t, tickets, len(moveResult.Moved))
		for _, ticket := range tickets {
			require.Equal(t, targetRide.ID, ticket.Departure, "ticket %s", ticket.Number)
		}
		requireAllPassengersSeated(t, cluster)
	})
}

func TestDispatch_WaitsForReleaseOfAllottedSeats(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 20})
	adminService := cluster.AdminApp.Admin
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	swappedRide := cluster.FindRide("A", "C", time.Hour)
	blockedRide := cluster.FindRide("A", "C", 2*time.Hour)
	strandedRide := cluster.FindRide("A", "C", 3*time.Hour)
	for _, ride := range []station.Ride{swappedRide, blockedRide, strandedRide} {
		kiosk.WaitForSeats(ride, 10)
	}
	_, err := adminService.SwapBus(ctx, dispatcher, swappedRide.ID, admin.Bus{Seats: 12})
	require.NoError(t, err)
	_, err = adminService.BlockSeats(ctx, dispatcher, blockedRide.ID, []station.Seat{20}, nil)
	require.NoError(t, err)

	kiosk.DisconnectLedger()
	for _, ride := range []station.Ride{swappedRide, blockedRide} {
		departure, err := cluster.AdminApp.Client.Catalog().FindDeparture(ride.ID)
		require.NoError(t, err)
		for _, claim := range kiosk.Inventory.Seats(ride.ID) {
			require.True(t, departure.HasSeat(claim.Seat), "the kiosk can sell the removed seat %s", claim.Seat)
		}
	}
	_, err = adminService.SwapBus(ctx, dispatcher, strandedRide.ID, admin.Bus{Seats: 12})
	wickettest.RequireErrorCode(t, err, station.CodeSeatsUnreachable)
	kiosk.MustSell(strandedRide, 1)
	kiosk.Reconnect()
	requireAllPassengersSeated(t, cluster)
}

func TestSwapBus_RepacksPartialRides(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 3})
		adminService := cluster.AdminApp.Admin
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		fullRoute := cluster.FindRide("A", "C", oneDay)
		firstLeg := findRideOnDeparture(t, cluster, fullRoute, "A", "B")
		secondLeg := findRideOnDeparture(t, cluster, fullRoute, "B", "C")
		requireSale(t, kiosk, newSeatSaleRequest(firstLeg, 1))
		requireSale(t, kiosk, newSeatSaleRequest(secondLeg, 2))
		requireSale(t, kiosk, newSeatSaleRequest(fullRoute, 3))

		_, err := adminService.SwapBus(ctx, dispatcher, fullRoute.ID, admin.Bus{Seats: 1})
		wickettest.RequireErrorCode(t, err, station.CodeSoldOut)
		_, err = adminService.BlockSeats(ctx, dispatcher, fullRoute.ID, []station.Seat{2}, nil)
		wickettest.RequireErrorCode(t, err, station.CodeSeatTaken)
		_, err = adminService.SwapBus(ctx, dispatcher, fullRoute.ID, admin.Bus{Seats: 2})
		require.NoError(t, err)
		requireSaleError(t, kiosk, wickettest.NewSaleRequest(firstLeg, 1), station.CodeSoldOut)
		requireAllPassengersSeated(t, cluster)
	})
}

func TestMovePassengers_FromCancelledDepartureToExtraBus(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newCluster(t, wickettest.BackendSQLite)
	adminService := cluster.AdminApp.Admin
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	familyRequest := wickettest.NewSaleRequest(ride, 3)
	familyRequest.Passengers[0].FareType = station.FareFreeChild
	child := requireSale(t, kiosk, familyRequest).Tickets[0]
	lastTicket := kiosk.MustSell(ride, 2).Tickets[1]

	cancelResult, err := adminService.CancelDeparture(ctx, dispatcher, ride.ID)
	require.NoError(t, err)
	require.Equal(t, 5, cancelResult.PassengerCount)
	_, err = adminService.ResumeSales(ctx, dispatcher, ride.ID)
	wickettest.RequireErrorCode(t, err, station.CodeSalesClosed)
	require.Zero(t, requireRefund(t, kiosk, lastTicket).Fee)

	params := admin.ExtraBus{Template: ride.ID, DepartureTime: "11:05", Seats: 2}
	extraBus, err := adminService.AddExtraBus(ctx, dispatcher, params)
	require.NoError(t, err)
	_, err = adminService.AddExtraBus(ctx, dispatcher, params)
	wickettest.RequireErrorCode(t, err, station.CodeInvalid)
	_, err = adminService.MovePassengers(ctx, dispatcher, ride.ID, extraBus.ID, nil)
	wickettest.RequireErrorCode(t, err, station.CodeSoldOut)
	_, err = adminService.SwapBus(ctx, dispatcher, extraBus.ID, admin.Bus{Seats: 10})
	require.NoError(t, err)
	_, err = adminService.MovePassengers(ctx, dispatcher, ride.ID, extraBus.ID, []station.TicketNumber{child.Number})
	wickettest.RequireErrorCode(t, err, station.CodeWrongState)
	moveResult, err := adminService.MovePassengers(ctx, dispatcher, ride.ID, extraBus.ID, nil)
	require.NoError(t, err)
	require.Len(t, moveResult.Moved, 4)
	require.True(t, moveResult.Moved[0].Seat.IsChildPlace())

	adminClient := cluster.AdminApp.Client
	departure, err := adminClient.Catalog().ResolveDeparture(extraBus.Trip+" 11:05", adminClient.Today())
	require.NoError(t, err)
	require.Equal(t, extraBus.ID, departure.ID)
	require.NoError(t, kiosk.App.Client.RefreshCatalog(ctx))
	require.Equal(t, station.Money(90_00), kiosk.MustSell(departure.FullRoute(), 1).Total)
	requireAllPassengersSeated(t, cluster)
}

func TestDispatch_ChangesApplyToNextSale(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := newCluster(t, backend)
		adminService := cluster.AdminApp.Admin
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		ride := cluster.FindRide("A", "B", 10*time.Minute)
		_, err := adminService.StopSales(ctx, dispatcher, ride.ID)
		require.NoError(t, err)
		requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeSalesClosed)

		_, err = adminService.ResumeSales(ctx, dispatcher, ride.ID)
		require.NoError(t, err)
		_, err = adminService.SetDelay(ctx, dispatcher, ride.ID, 2*time.Hour)
		require.NoError(t, err)
		require.NoError(t, adminService.SetFare(ctx, dispatcher, station.FareOverride{From: "A", To: "B", Fare: 50_00}))
		_, err = adminService.SetGates(ctx, dispatcher, ride.ID, admin.StopGate{Gate: "7"})
		require.NoError(t, err)
		wickettest.WaitUntil(t, "the kiosk's catalog to have the gate", func() bool {
			departure, err := kiosk.Catalog().FindDeparture(ride.ID)
			require.NoError(t, err)
			return departure.Gate == "7"
		})
		cluster.AdvanceClock(time.Hour)
		require.Equal(t, station.Money(50_00), kiosk.MustSell(ride, 1).Total)
		require.NoError(t, adminService.ClearFare(ctx, dispatcher, station.FareOverride{From: "A", To: "B"}))
		require.Equal(t, station.Money(45_00), kiosk.MustSell(ride, 1).Total)
	})
}

func TestParseSeats_ListsAndRanges(t *testing.T) {
	t.Parallel()
	for input, expected := range map[string]string{"3, 1，2 ４０-42": "1-3,40-42", "7,9": "7,9"} {
		seats, err := seating.ParseSeats(input)
		require.NoError(t, err, "input %q", input)
		require.Equal(t, expected, seating.FormatSeats(seats))
	}
	for _, input := range []string{"5-3", "C1", "0", "1-"} {
		seats, err := seating.ParseSeats(input)
		require.Error(t, err, "input %q", input)
		require.Empty(t, seats, "input %q", input)
	}
}
