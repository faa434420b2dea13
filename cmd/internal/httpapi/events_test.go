package httpapi_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
)

// eventCounts counts events by the key "TYPE TICKET_NUMBER".
type eventCounts map[string]int

// eventConsumer reads the event stream as a seller's system would.
type eventConsumer struct {
	client *apiClient
	cursor string
	counts eventCounts
}

func newEventConsumer(client *apiClient) *eventConsumer {
	return &eventConsumer{client: client, counts: eventCounts{}}
}

// readToEnd reads pages until the stream has no more.
func (c *eventConsumer) readToEnd() {
	for hasMore := true; hasMore; {
		page := c.client.get("/v1/events?limit=7&cursor=" + c.cursor).requireOK()
		for _, event := range page.getField("events").Array() {
			for _, number := range event.Get("tickets").Array() {
				c.counts[event.Get("type").String()+" "+number.String()]++
			}
		}
		c.cursor = page.getString("cursor")
		hasMore = page.getField("more").Bool()
	}
}

// requireEvents reads to the end, and checks all the events that the consumer has read so far.
func (c *eventConsumer) requireEvents(expected eventCounts) {
	c.client.t.Helper()
	c.readToEnd()
	require.Equal(c.client.t, expected, c.counts)
}

func TestEvents_ConcurrentSales(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 2000})
	clients := []*apiClient{startChannel(t, cluster, "C1"), startChannel(t, cluster, "C2")}
	ride := cluster.FindRide("A", "B", tomorrow)
	expected := eventCounts{}
	var mu sync.Mutex // guards expected
	sell := func(node *wickettest.Node, seller string) {
		request := wickettest.NewSaleRequest(ride, 1)
		request.Seller = seller
		request.Payments[0].Method = station.MethodCard
		order, err := node.Sell(t.Context(), request)
		for station.GetErrorCode(err) == station.CodeBusy { // a valid result on a loaded machine
			order, err = node.Sell(t.Context(), request)
		}
		if assert.NoError(t, err) && seller == "seller" {
			mu.Lock()
			defer mu.Unlock()
			expected["sale "+order.Tickets[0].Number.String()] = 1
		}
	}
	var buyers sync.WaitGroup
	for buyerIndex := range 300 {
		buyers.Go(func() {
			for _, seller := range []string{"seller", "other", "seller", "other", "seller"} {
				sell(clients[buyerIndex%2].node, seller)
			}
		})
	}
	var isDone atomic.Bool
	go func() {
		buyers.Wait()
		isDone.Store(true)
	}()

	consumer := newEventConsumer(clients[0])
	for !isDone.Load() {
		consumer.readToEnd()
	}
	consumer.requireEvents(expected)
	newEventConsumer(clients[1]).requireEvents(expected)
	clients[0].get("/v1/events?cursor=x").requireProblem(422, "invalid", "cursor")
}

func TestEvents_LateCommits(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	kiosk := startKiosk(t, cluster)
	channel := startChannel(t, cluster, "C1")
	consumer := newEventConsumer(channel)
	ride := cluster.FindRide("A", "C", time.Hour)
	kiosk.node.WaitForSeats(ride, allottedSeatCount)

	// A transaction that took its commit sequence number before two sales commits after the consumer has read them.
	slowNode := cluster.AddNode("C2", station.TerminalChannel)
	require.NoError(t, slowNode.App.Close())
	status, err := cluster.AdminApp.Ledger.GetStatus(t.Context(), slowNode.Terminal.ID)
	require.NoError(t, err)
	firstOrder := channel.mustSell(ride, pickupSaleFields)
	secondOrder := channel.mustSell(ride, cardSaleFields)
	expected := eventCounts{"sale 00000001": 1, "sale 00000002": 1}
	consumer.requireEvents(expected)
	lateEntry := station.NewEntry(station.KindCollect, station.Metadata{
		Terminal: slowNode.Terminal.ID, Seq: status.LastSeq + 1, At: cluster.Now(), Day: slowNode.Today(),
	})
	lateEntry.OrderID, err = station.ParseOrderID(firstOrder.getString("id"))
	require.NoError(t, err)
	fence := storage.Fence{Writer: slowNode.Terminal.ID, CommitSeq: status.CommitSeq + 1, Revision: station.AnyRevision}
	require.NoError(t, cluster.AdminApp.Ledger.Apply(t.Context(), fence, storage.NewAttempts(lateEntry)))

	// The kiosk's offline entries commit after a later refund.
	kiosk.node.DisconnectLedger()
	offlineNumber := kiosk.mustSell(ride, cardSaleFields).getString("tickets.0.number")
	kiosk.post("/v1/tickets/"+offlineNumber+"/void", "").requireOK()
	kiosk.post("/v1/boardings", fmt.Sprintf(`{"code":%s}`, secondOrder.getJSON("tickets.0.pass"))).requireOK()
	channel.post("/v1/tickets/1/refund", "").requireOK()
	expected["collect 00000001"] = 1
	expected["refund 00000001"] = 1
	consumer.requireEvents(expected)

	kiosk.node.Reconnect()
	expected["sale "+offlineNumber] = 1
	expected["void "+offlineNumber] = 1
	expected["board 00000002"] = 1
	consumer.requireEvents(expected)
}

func TestEvents_AfterRestore(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	channel := startChannel(t, cluster, "C1")
	consumer := newEventConsumer(channel)
	ride := cluster.FindRide("A", "C", tomorrow)
	restoreLedger := cluster.DumpLedger()
	channel.mustSell(ride, cardSaleFields)
	consumer.requireEvents(eventCounts{"sale 00000001": 1})

	channel.mustSell(ride, cardSaleFields) // The ledger loses this sale before the consumer has read it.
	channel.node.DisconnectLedger()
	restoreLedger()
	channel.node.Reconnect()
	wickettest.WaitUntil(t, "the recovery", func() bool {
		return len(cluster.ListTickets()) == 2 && channel.node.Mode() == station.ModeOnline
	})
	channel.mustSell(ride, cardSaleFields)
	consumer.requireEvents(eventCounts{"sale 00000001": 2, "sale 00000002": 1, "sale 00000003": 1})
}
