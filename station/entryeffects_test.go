package station

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBuildAuditEvent_Approval(t *testing.T) {
	entry := Entry{Kind: KindRefund, OrderID: 42}
	require.Zero(t, entry.BuildAuditEvent())

	entry.Approver = "supervisor"
	require.Equal(t, AuditEvent{Action: "approved_refund", Subject: entry.OrderID.String()}, entry.BuildAuditEvent())

	entry.AuditEvent = AuditEvent{Action: ActionReprint}
	require.Equal(t, entry.AuditEvent, entry.BuildAuditEvent())
}

func TestNeedsStoredBody_ByKindAndFingerprint(t *testing.T) {
	fingerprint := NewDigest("request")
	for name, test := range map[string]struct {
		entry    Entry
		expected bool
	}{
		"sale":                       {Entry{Kind: KindSale, Fingerprint: fingerprint}, false},
		"refund":                     {Entry{Kind: KindRefund, Fingerprint: fingerprint}, true},
		"refund without fingerprint": {Entry{Kind: KindRefund}, false},
		"cancel without fingerprint": {Entry{Kind: KindCancel}, true},
	} {
		require.Equal(t, test.expected, test.entry.NeedsStoredBody(), name)
	}
}

func TestRestoreSale_ExchangedAndCollectedOrder(t *testing.T) {
	order := Order{
		ID:        42,
		Sold:      Metadata{Seq: 1},
		Collected: Metadata{Seq: 2},
		Payments:  []Payment{{Method: MethodCash, Amount: 4500}},
		Tickets: []Ticket{
			{Number: 1, State: TicketExchanged, Version: 2, Changed: LastChange{Fee: 500}},
			{Number: 2, State: TicketIssued, Version: 1, Replaces: 1},
		},
	}
	var sale Entry
	sale.RestoreSale(order)
	require.Equal(t, []Ticket{{Number: 1, State: TicketIssued, Version: 1}}, sale.Tickets)
	require.Equal(t, order.Sold, sale.Metadata)
	require.Equal(t, order.Payments, sale.Payments)
	require.Equal(t, order.ID, sale.Order.ID)
	require.Zero(t, sale.Order.Collected)
}

func TestReleasesPassengerID_ByState(t *testing.T) {
	for state, expected := range map[TicketState]bool{
		TicketIssued: true, TicketBoarded: false, TicketRefunded: true, TicketExchanged: true, TicketVoid: true,
	} {
		change := TicketChange{Ticket: Ticket{State: state}}
		require.False(t, change.ReleasesPassengerID(), "%s without an ID", state)
		change.Ticket.PassengerIDHash = NewDigest("passenger")
		require.Equal(t, expected, change.ReleasesPassengerID(), state)
	}
}
