package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func TestExchange_ReissuesLostTicket(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	f := newEditionFixture(t, wickettest.BackendMySQL, "K1,A,C,9:30,11:00,20,1\nK2,A,C,10:00,12:00,20,1\n")
	require.NoError(t, f.AdminApp.Admin.SetRule(t.Context(), station.Actor{}, "real_name_routes", "K1"))
	require.NoError(t, f.kiosk.App.Client.RefreshCatalog(t.Context()))
	rides := f.listAvailability(editionDay.Add(-1))
	lost := requireSale(t, f.kiosk, newRealNameSaleRequest(rides[0].Ride, "AB123456")).Tickets[0]

	request := ticketing.ExchangeRequest{
		Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{lost.Number}, IsReissue: true,
	}
	receipt, err := f.kiosk.Exchange(t.Context(), request)
	require.NoError(t, err)
	reissued := receipt.Issued[0]
	require.Equal(t, lost.Number+1, reissued.Number)
	require.Equal(t, lost.Seat, reissued.Seat)
	require.Empty(t, receipt.Payments)
	retried, err := f.kiosk.Exchange(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, reissued.Number, retried.Issued[0].Number)

	require.Error(t, scanTicket(t, f.kiosk, lost))
	requireSaleError(t, f.kiosk, newRealNameSaleRequest(rides[0].Ride, "CD1"), station.CodeSoldOut)
	requireNetWithoutConflicts(t, f.Cluster, lost.Fare)

	// A reissue does not use up the one exchange, and the new ticket owns the seat.
	_, err = f.kiosk.Exchange(t.Context(), newExchangeRequest(rides[1].Ride, reissued))
	require.NoError(t, err)
	requireSale(t, f.kiosk, newRealNameSaleRequest(rides[0].Ride, "AB123456"))
	requireAuditPasses(t, f.Cluster)
}
