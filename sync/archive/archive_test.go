package archive_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/ticketing"
	"wicket/sync/archive"
)

func TestRun_QueryResultsUnchanged(t *testing.T) {
	runWithFixture(t, wickettest.Backends, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		sale := wickettest.NewSaleRequest(f.ride, 3)
		sale.Actor = station.Actor{Seller: "shop"}
		sale.Pickup = true
		sale.Buyer = station.Buyer{Name: "Passenger A", Phone: "10000001234"}
		sale.Payments = []station.Payment{{Method: station.MethodCard, Amount: 1000}, {Method: station.MethodWallet}}
		order, err := f.kiosk.Sell(ctx, sale)
		require.NoError(t, err)
		f.refundTickets(sale.Actor, 1, 2)
		f.kiosk.MustSell(f.FindRide("A", "B", 24*time.Hour), 1) // It departs next year, so it is retained.
		f.kiosk.MustSell(f.ride, 2)

		_, err = f.newArchiver().Run(ctx, year)
		wickettest.RequireErrorCode(t, err, station.CodeInvalid)

		f.AdvanceClock(timeUntilMarch)
		expected := f.runAllQueries(order, sale.Buyer.Phone)
		f.requireArchiveRun(2, 1)
		for name, actual := range f.runAllQueries(order, sale.Buyer.Phone) {
			require.Equal(t, expected[name], actual, name)
		}
		f.requireArchiveRun(0, 1)
		f.requireCleanAudit(6)

		retriedOrder, err := f.kiosk.Sell(ctx, sale)
		require.NoError(t, err)
		require.Equal(t, order.ID, retriedOrder.ID, "an archived sale's idempotency key still applies")

		if f.Redis != nil {
			require.NoError(t, f.Redis.Flush())
		}
		nextNumber := f.kiosk.MustSell(f.FindRide("A", "C", time.Hour), 1).Tickets[0].Number
		require.Greater(t, nextNumber, station.TicketNumber(6), "an archived number must not be reused")
	})
}

func TestRun_ResumesDuringSales(t *testing.T) {
	runWithFixture(t, wickettest.Backends, func(t *testing.T, f *fixture) {
		f.sellConcurrently(230)
		f.AdvanceClock(timeUntilMarch)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		archiver := f.newArchiver()
		archiver.OnProgress = func(progress archive.Result) {
			if progress.ArchivedCount > 0 {
				cancel()
			}
		}
		interruptedResult, err := archiver.Run(ctx, year)
		require.Error(t, err)
		require.Equal(t, 100, interruptedResult.ArchivedCount)
		f.requireCleanAudit(230)

		var resumedResult archive.Result
		var resumedRun errgroup.Group
		resumedRun.Go(func() (err error) {
			resumedResult, err = f.newArchiver().Run(t.Context(), year)
			return err
		})
		for range 4 {
			f.sellConcurrently(10)
		}
		require.NoError(t, resumedRun.Wait())
		require.Equal(t, 130, resumedResult.ArchivedCount)
		tickets := f.ListTickets()
		require.Len(t, tickets, 270)
		f.requireCleanAudit(270)

		// The ledger batches concurrent searches. Each must get its own result, archived or not.
		var searches sync.WaitGroup
		for _, ticket := range tickets {
			searches.Go(func() {
				query := station.OrderQuery{Tail: ticket.Order.String()[6:]}
				orders, err := f.AdminApp.Queries.FindOrders(t.Context(), query)
				if assert.NoError(t, err) && assert.Len(t, orders, 1, "tail of %s", ticket.Order) {
					assert.Equal(t, ticket.Number, orders[0].Tickets[0].Number)
				}
			})
		}
		searches.Wait()
	})
}

func TestArchiveOrders_ChangedSinceRead(t *testing.T) {
	runWithFixture(t, wickettest.Backends, func(t *testing.T, f *fixture) {
		order := f.kiosk.MustSell(f.ride, 1)
		staleOrders, err := f.AdminApp.Ledger.ListUnarchivedOrders(t.Context(), lastDay, 0, order.ID+1, 10)
		require.NoError(t, err)
		f.refundTickets(station.Actor{}, 1)

		err = f.AdminApp.Ledger.ArchiveOrders(t.Context(), staleOrders)
		require.ErrorIs(t, err, storage.ErrVersionMismatch)
		f.requireCleanAudit(1)
	})
}

func TestRun_AdminRefundOfArchivedTicket(t *testing.T) {
	runWithFixture(t, wickettest.Backends, func(t *testing.T, f *fixture) {
		ticket := f.kiosk.MustSell(f.ride, 2).Tickets[0]
		f.AdvanceClock(timeUntilMarch)
		f.requireArchiveRun(1, 0)

		refundTicket := func(_ *catalog.Catalog, tx *admin.Tx) error {
			entry := tx.NewEntry(station.KindRefund)
			entry.EndTicket(ticket, station.TicketRefunded, ticket.Fare, 0)
			entry.Payments = []station.Payment{{Method: station.MethodCash, Amount: -ticket.Fare}}
			return nil
		}
		require.NoError(t, f.AdminApp.Admin.UpdateCatalog(t.Context(), station.Actor{}, refundTicket))
		f.requireCleanAudit(2)

		f.requireArchiveRun(1, 0) // The refund moved the order out of the archive.
		f.requireCleanAudit(2)
		require.Equal(t, station.TicketRefunded, f.ListTickets()[0].State)
	})
}

func TestRun_LateUploadIntoArchivedYear(t *testing.T) {
	backends := []wickettest.Backend{wickettest.BackendMySQL, wickettest.BackendMariaDB}
	runWithFixture(t, backends, func(t *testing.T, f *fixture) {
		ride := f.FindRide("A", "C", 10*time.Minute)
		onlineTicket := f.kiosk.MustSell(ride, 1).Tickets[0]
		f.kiosk.WaitForSeats(ride, 1)
		f.kiosk.DisconnectLedger()
		offlineTicket := f.kiosk.MustSell(ride, 1).Tickets[0]
		code := f.AdminApp.Client.Catalog().EncodeTicketCode(onlineTicket)
		_, err := f.kiosk.Board(t.Context(), ticketing.BoardRequest{Code: code, Departure: ride.ID})
		require.NoError(t, err)
		f.AdvanceClock(timeUntilMarch)
		f.requireArchiveRun(1, 0)

		f.kiosk.Reconnect()
		f.requireCleanAudit(2)
		f.requireArchiveRun(2, 0)
		tickets := f.ListTickets()
		require.Len(t, tickets, 2)
		require.Equal(t, station.TicketBoarded, tickets[0].State)
		require.Equal(t, offlineTicket.Number, tickets[1].Number)
		f.requireCleanAudit(2)
	})
}

func TestErasePersonalData_ArchivedOrder(t *testing.T) {
	runWithFixture(t, wickettest.Backends, func(t *testing.T, f *fixture) {
		sale := wickettest.NewSaleRequest(f.ride, 1)
		sale.Passengers[0].Name = "Passenger A"
		sale.Buyer = station.Buyer{Name: "Buyer A", Phone: "10000001234"}
		order, err := f.kiosk.Sell(t.Context(), sale)
		require.NoError(t, err)
		f.AdvanceClock(timeUntilMarch)
		f.requireArchiveRun(1, 0)

		_, err = f.AdminApp.Ledger.ErasePersonalData(t.Context(), lastDay.Add(1), 10)
		require.NoError(t, err)

		erasedOrder, err := f.AdminApp.Queries.GetOrder(t.Context(), station.Actor{}, order.ID)
		require.NoError(t, err)
		require.Zero(t, erasedOrder.Buyer)
		require.Empty(t, erasedOrder.Tickets[0].Name)
		ordersByPhone, err := f.AdminApp.Queries.FindOrders(t.Context(), station.OrderQuery{Phone: sale.Buyer.Phone})
		require.NoError(t, err)
		require.Empty(t, ordersByPhone)
	})
}
