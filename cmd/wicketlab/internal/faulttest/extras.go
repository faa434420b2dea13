package faulttest

import (
	"cmp"
	"context"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	extraID                  = "luggage"
	extraPrice harness.Cents = 10_05

	maxExtraCount = 3

	// The probabilities, in percent, that an order has extras, that a client buys extras
	// alone in place of tickets, and that it then asks for their refund twice at once.
	withExtrasPercent   = 20
	extrasAlonePercent  = 4
	refundExtrasPercent = 50
)

// defineExtras adds the extra that clients buy, and a tax.
func (c *cluster) defineExtras(ctx context.Context) error {
	price, _ := extraPrice.MarshalText() // It never fails.
	if _, err := c.group.AdminDir.Run(ctx, "extra", "set", extraID, "--price", string(price)); err != nil {
		return err
	}
	return c.group.SetRule(ctx, "tax_percent", 9)
}

func (c *simulatedClient) generateExtras() []harness.ExtraRequest {
	return []harness.ExtraRequest{{ID: extraID, Count: 1 + c.rng.IntN(maxExtraCount)}}
}

// buyExtrasAlone buys an order without tickets. Sometimes it then races two refunds of it.
func (c *simulatedClient) buyExtrasAlone(ctx context.Context) {
	key := c.newKey()
	request := harness.OrderRequest{Extras: c.generateExtras(), Payment: harness.Payment{Method: "card"}}
	order, err := c.createOrder(ctx, "extras", key, request)
	if err != nil {
		sleepContext(ctx, retryInterval)
		return
	}
	c.history.recordSale(key, request, order)
	if c.samplePercent(refundExtrasPercent) {
		runConcurrently(ctx, c.prepareOrderRefund(order), c.prepareOrderRefund(order))
	}
}

func (c *simulatedClient) prepareOrderRefund(order harness.Order) preparedAction {
	key := c.newKey()
	request := c.newRequest("refund", key)
	send := func(ctx context.Context, api *harness.Client) (harness.Refund, error) {
		return api.RefundOrder(ctx, key, order.ID)
	}
	return func(ctx context.Context) {
		if refund, err := request.retryUntilDefinite(ctx, send); err == nil {
			c.history.recordOrderRefund(order, refund)
		}
	}
}

// addExtras records the extras of a new order, and returns what request's should cost. h.mu must be held.
func (h *clientHistory) addExtras(request harness.OrderRequest, order harness.Order) (expected harness.Cents) {
	for _, extra := range request.Extras {
		expected += extraPrice * harness.Cents(extra.Count)
	}
	for _, extra := range order.Extras {
		h.extrasByOwner[cmp.Or(extra.Ticket, order.ID)] += extra.Amount
	}
	return expected
}

// takeExtras removes the extras of owner, a ticket or an order without tickets, and returns their amount.
// h.mu must be held.
func (h *clientHistory) takeExtras(owner string) harness.Cents {
	amount := h.extrasByOwner[owner]
	delete(h.extrasByOwner, owner)
	return amount
}

func (h *clientHistory) recordOrderRefund(order harness.Order, refund harness.Refund) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if expected := h.takeExtras(order.ID); refund.Refunded != expected {
		h.report.addViolation(ViolationUnbalancedMoney, "order %s had extras of %d left, and its refund was %+v",
			order.ID, expected, refund)
	}
	h.netPaid -= refund.Refunded
}

// compareExtras checks the daily report's amount of extras against those that clients still have.
func (h *clientHistory) compareExtras(reported harness.Cents) {
	var expected harness.Cents
	for _, amount := range h.extrasByOwner {
		expected += amount
	}
	if reported != expected {
		h.report.addViolation(ViolationUnbalancedMoney, "buyers have extras of %d, the daily report says %d",
			expected, reported)
	}
}
