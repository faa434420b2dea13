package commit_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

var errDiskFull = errors.New("no space left on device")

// newSale returns a sale of one ticket, whose number and order ID equal seat.
func newSale(seller *storagetest.Seller, seat station.Seat) *station.Entry {
	entry := seller.BuildDraft(seller.NewSaleRequest("", 1)).Entry
	entry.Key = station.NewDigest(fmt.Sprint(entry.ID))
	entry.OrderID = station.OrderID(seat)
	entry.Order.ID = entry.OrderID
	ticket := &entry.Tickets[0]
	ticket.Number = station.TicketNumber(seat)
	ticket.Order = entry.OrderID
	ticket.Seat = seat
	entry.AddedClaims = station.ListTicketClaims(*ticket)
	return entry
}

// newSales returns a sale for each of the seats from 1 through count.
func newSales(seller *storagetest.Seller, count int) []*station.Entry {
	sales := make([]*station.Entry, count)
	for i := range sales {
		sales[i] = newSale(seller, station.Seat(i+1))
	}
	return sales
}

// newBlockSale reserves one number, takes it from the inventory, and returns the sale that spends it.
func newBlockSale(t *testing.T, seller *storagetest.Seller) *station.Entry {
	t.Helper()
	seller.ReserveResources(1)
	numbers, ok := seller.Inventory.TakeNumbers(1)
	require.True(t, ok)
	sale := newSale(seller, 1)
	sale.Tickets[0].Number = numbers[0]
	sale.FromBlock = true
	sale.AddedClaims = station.ListTicketClaims(sale.Tickets...)
	return sale
}

// commitEntry commits entry at the revision of the seller's catalog.
func commitEntry(seller *storagetest.Seller, entry *station.Entry) error {
	return seller.Pipeline.Commit(entry, seller.Client.Catalog().Revision)
}

// startCommits starts a concurrent commit of each of entries, in order.
func startCommits(seller *storagetest.Seller, entries ...*station.Entry) []<-chan error {
	results := make([]<-chan error, len(entries))
	for i, entry := range entries {
		results[i] = storagetest.Start(func() error { return commitEntry(seller, entry) })
	}
	return results
}

func waitForResults(channels []<-chan error) []error {
	results := make([]error, len(channels))
	for i, channel := range channels {
		results[i] = <-channel
	}
	return results
}

// commitAsBatch commits entries as one batch, whose transactions get responses. The batch forms
// while an audit event is committing, and the calls for that event are not in the record.
func commitAsBatch(
	group *storagetest.Group, seller *storagetest.Seller, entries []*station.Entry, responses ...storagetest.Response,
) []error {
	unblock := group.Script.BlockNext(storagetest.LedgerApply)
	group.Script.Enqueue(storagetest.LedgerApply, responses...)
	startCommits(seller, seller.Pipeline.NewEntry(station.KindAuditEvent))
	results := startCommits(seller, entries...)
	group.Script.ClearCalls()
	unblock()
	return waitForResults(results)
}

// commitInDoubt commits entry, whose transaction gets response. Both tombstones are lost, so it stays in doubt.
func commitInDoubt(
	t *testing.T, group *storagetest.Group, seller *storagetest.Seller,
	entry *station.Entry, response storagetest.Response,
) {
	t.Helper()
	group.Script.Enqueue(storagetest.LedgerApply, response, storagetest.LoseRequest, storagetest.LoseRequest)
	require.ErrorIs(t, commitEntry(seller, entry), storage.ErrInDoubt)
}

// listSentKinds returns the kind of each entry of each transaction that was sent.
func listSentKinds(group *storagetest.Group) []station.EntryKind {
	var kinds []station.EntryKind
	for _, transaction := range group.Ledger.ListTransactions() {
		for _, entry := range transaction.Entries {
			kinds = append(kinds, entry.Kind)
		}
	}
	return kinds
}

func listTransactionSizes(group *storagetest.Group) []int {
	var sizes []int
	for _, transaction := range group.Ledger.ListTransactions() {
		sizes = append(sizes, len(transaction.Entries))
	}
	return sizes
}

// getState returns the durable state of entry.
func getState(seller *storagetest.Seller, entry *station.Entry) storage.EntryState {
	return seller.Journal.GetRecord(entry.Seq).State
}

// getJournalBlock returns the durable block.
func getJournalBlock(t *testing.T, seller *storagetest.Seller) []station.TicketNumber {
	t.Helper()
	resources, err := seller.Journal.GetReservedResources(t.Context())
	require.NoError(t, err)
	return resources.Numbers
}
