package app_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/complaint"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// What seedBusinessDay creates. The fixtures of released formats have these values too.
const (
	seededTicketCount = 7
	seededOperatorID  = "07"
	seededPIN         = "2580"
)

// newPersonalSale returns a sale to one passenger, with every kind of personal data. Each value ends in tag,
// which has four digits.
func newPersonalSale(ride station.Ride, tag string) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, 1)
	request.Passengers[0] = ticketing.Passenger{Name: "Passenger x" + tag, ID: "ID00000000" + tag}
	request.Buyer = station.Buyer{Name: "Buyer x" + tag, Phone: "1995550" + tag}
	return request
}

// seedBusinessDay creates every kind of record, and every kind of entry that needs no outage. It issues
// seededTicketCount tickets, and returns a valid API token.
func seedBusinessDay(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node) (token string) {
	t.Helper()
	ctx := t.Context()
	token = seedCatalog(t, cluster, node)
	cluster.SetRule("real_name_routes", "*")
	require.NoError(t, node.App.Client.RefreshCatalog(ctx))
	ride := cluster.FindRide("A", "C", 24*time.Hour)
	laterRide := cluster.FindRide("A", "C", 26*time.Hour)
	validOrder := seedShift(t, node, cluster.FindRide("A", "C", 10*time.Minute), ride, laterRide)

	adminApp := cluster.AdminApp
	_, err := adminApp.Admin.SetGates(ctx, station.Actor{}, laterRide.ID, admin.StopGate{Gate: "9"})
	require.NoError(t, err)
	_, err = adminApp.Admin.MovePassengers(ctx, station.Actor{}, ride.ID, laterRide.ID, selectFirstTicket(validOrder))
	require.NoError(t, err)
	require.NoError(t, adminApp.Complaints.RecordAction(
		ctx, station.Actor{}, validOrder.ID, complaint.ActionOpen, "Passenger x7001 waited"))
	cluster.SetRule("real_name_routes", "")
	require.NoError(t, node.App.Client.RefreshCatalog(ctx))
	return token
}

// seedCatalog adds an operator, a fare override, a revoked token and a valid token, which it returns.
func seedCatalog(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node) (token string) {
	t.Helper()
	ctx := t.Context()
	adminService := cluster.AdminApp.Admin
	operator := station.Operator{ID: seededOperatorID, Name: "Clerk 07", Role: station.RoleSupervisor}
	require.NoError(t, operator.SetPIN(seededPIN))
	require.NoError(t, adminService.PutOperator(ctx, station.Actor{}, operator))
	token, err := adminService.AddToken(ctx, station.Actor{}, node.Terminal, "kiosk", "")
	require.NoError(t, err)
	_, err = adminService.AddToken(ctx, station.Actor{}, node.Terminal, "gone", "")
	require.NoError(t, err)
	require.NoError(t, adminService.RevokeTokens(ctx, station.Actor{}, "gone"))
	require.NoError(t, adminService.SetFare(ctx, station.Actor{}, station.FareOverride{From: "A", To: "B", Fare: 4000}))
	return token
}

// seedShift runs one shift with each kind of sale and change. It returns an order on ride that is still valid.
func seedShift(t *testing.T, node *wickettest.Node, boardingRide, ride, laterRide station.Ride) station.Order {
	t.Helper()
	ctx := t.Context()
	clerk := station.Actor{Operator: seededOperatorID}
	_, err := node.Shifts.Open(clerk, 20000)
	require.NoError(t, err)
	sell := func(request ticketing.SaleRequest) station.Order {
		request.Actor = clerk
		order, err := node.Sell(ctx, request)
		require.NoError(t, err)
		return order
	}
	sellTicket := func(tag string) []station.TicketNumber { return selectFirstTicket(sell(newPersonalSale(ride, tag))) }

	for _, tag := range []string{"7011", "7012"} { // The first is left to expire.
		reservation, err := node.Reserve(
			ctx,
			ticketing.ReservationRequest{SaleRequest: newPersonalSale(laterRide, tag)},
		)
		require.NoError(t, err)
		if tag == "7012" {
			require.NoError(t, node.ReleaseReservation(ctx, clerk, reservation.ID))
		}
	}

	holdRequest := ticketing.HoldRequest{Departure: ride.ID, From: "A", To: "C", Count: 1}
	hold, err := node.HoldSeats(ctx, holdRequest)
	require.NoError(t, err)
	require.NoError(t, node.ReleaseHold(ctx, station.Actor{}, hold.ID))
	hold, err = node.HoldSeats(ctx, holdRequest)
	require.NoError(t, err)
	pickupSale := newPersonalSale(ride, "7001")
	pickupSale.Hold = hold.ID
	pickupSale.Pickup = true
	validOrder := sell(pickupSale)
	_, err = node.Collect(ctx, ticketing.CollectRequest{Code: validOrder.Pickup.Code, PhoneLast4: "7001"})
	require.NoError(t, err)
	require.NoError(t, node.LogReprint(clerk, validOrder.Tickets[0]))

	_, err = node.Refund(ctx, ticketing.RefundRequest{
		Actor: clerk, Key: station.NewIdempotencyKey(), Tickets: sellTicket("7002"),
	})
	require.NoError(t, err)
	_, err = node.Void(ctx, ticketing.VoidRequest{
		Actor: clerk, Key: station.NewIdempotencyKey(), Tickets: sellTicket("7003"),
	})
	require.NoError(t, err)
	_, err = node.Exchange(ctx, ticketing.ExchangeRequest{
		Actor: clerk, Key: station.NewIdempotencyKey(), Tickets: sellTicket("7004"), Departure: laterRide.ID,
	})
	require.NoError(t, err)
	boardingTicket := sell(newPersonalSale(boardingRide, "7005")).Tickets[0]
	_, err = node.Board(ctx, ticketing.BoardRequest{Code: boardingTicket.Number.String()})
	require.NoError(t, err)
	cancelledSale := newPersonalSale(ride, "7006")
	_, err = node.Sell(ctx, cancelledSale)
	require.NoError(t, err)
	_, err = node.CancelKey(ctx, station.Actor{}, cancelledSale.Key)
	require.NoError(t, err)

	require.NoError(t, node.Shifts.DropCash(ctx, clerk, 1000))
	_, err = node.Shifts.Close(ctx, clerk, 30000)
	require.NoError(t, err)
	return validOrder
}

// seedConflict adds a conflict that contains a whole entry, for the ledger's first ticket.
func seedConflict(t *testing.T, cluster *wickettest.Cluster) {
	t.Helper()
	adminApp := cluster.AdminApp
	entry := station.NewEntry(station.KindBoard, adminApp.Client.NewMetadata(station.SystemTerminalID, station.Actor{}))
	entry.Seq = station.Seq(station.NewRandomID())
	entry.EndTicket(cluster.ListTickets()[0], station.TicketBoarded, 0, 0)
	attempts := storage.NewAttempts(entry)
	attempts[0].ConvertToConflict(storage.ErrVersionMismatch)
	status, err := adminApp.Ledger.GetStatus(t.Context(), station.SystemTerminalID)
	require.NoError(t, err)
	fence := storage.Fence{CommitSeq: status.CommitSeq + 1, Revision: station.AnyRevision}
	require.NoError(t, adminApp.Ledger.Apply(t.Context(), fence, attempts))
}
