package wickettest

import (
	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/admin"
)

// DefinePrices gives the group 9% tax, cash rounded to 0.10, the fare type student at 75%, the payment method alipay,
// which needs a reference, and three extras: luggage at 10.03 for the carrier, insurance at 3.00 with 6% tax and
// no refund, and an automatic station_fee of 1.01. Call it before AddNode.
func (c *Cluster) DefinePrices() {
	c.t.Helper()
	ctx := c.t.Context()
	service := c.AdminApp.Admin
	c.SetRule("tax_percent", 9)
	c.SetRule("smallest_coin", "0.10")
	c.SetFareType(admin.FareTypeChange{ID: "student", ChineseName: new("学生票"), Percent: new("75")})
	method := admin.MethodChange{ID: "alipay", NeedsReference: new(true)}
	require.NoError(c.t, service.SetMethod(ctx, station.Actor{}, method))
	for _, extra := range []admin.ExtraChange{
		{ID: "luggage", ChineseName: new("行李"), Price: new("10.03"), Revenue: new("carrier")},
		{ID: "insurance", Price: new("3"), TaxPercent: new("6"), IsRefundable: new(false)},
		{ID: "station_fee", Price: new("1.01"), IsAutomatic: new(true)},
	} {
		require.NoError(c.t, service.SetExtra(ctx, station.Actor{}, extra))
	}
}

// SetFareType defines or changes a fare type.
func (c *Cluster) SetFareType(change admin.FareTypeChange) {
	c.t.Helper()
	require.NoError(c.t, c.AdminApp.Admin.SetFareType(c.t.Context(), station.Actor{}, change))
}
