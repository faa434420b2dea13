package integration

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/report"
)

// modelCarriers are the timetable's carrier and a relief carrier.
var modelCarriers = []string{defaultCarrier, "Red Lines"}

// modelRules are the rules that the model varies, with their default and their other values. A percentage or an amount
// is in hundredths.
var modelRules = []struct {
	name         string
	hasDecimals  bool
	defaultValue int
	otherValues  []int
}{
	{station.CommissionRule, true, 8_00, []int{0, 7_50, 12_33}},
	{station.DepartureChargeRule, true, 0, []int{0, 3_07}},
	{"exchange_fee", true, 0, []int{0, 1_99, 60_00}},
	{"exchange_fee_percent", false, 0, []int{0, 7}},
	{"refund_early_percent", false, 10, []int{0, 33}},
	{"refund_delay_minutes", false, 0, []int{0, 30}},
}

type modelRuleKey struct{ carrier, rule string } // The carrier is empty for the group's value.

// carrierModel is the expected terms, and the carrier and the delay of each departure. Its zero value has the defaults.
type carrierModel struct {
	values    map[modelRuleKey]int
	isRelief  map[station.DepartureID]bool
	isDelayed map[station.DepartureID]bool
}

func (c *carrierModel) getCarrier(id station.DepartureID) string {
	if c.isRelief[id] {
		return modelCarriers[1]
	}
	return modelCarriers[0]
}

// getValue returns the value of rule for the carrier of the departure id.
func (c *carrierModel) getValue(id station.DepartureID, rule string) station.Money {
	for _, carrier := range []string{c.getCarrier(id), ""} {
		if value, isSet := c.values[modelRuleKey{carrier, rule}]; isSet {
			return station.Money(value)
		}
	}
	for _, modelRule := range modelRules {
		if modelRule.name == rule {
			return station.Money(modelRule.defaultValue)
		}
	}
	panic("rule " + rule + " is not in modelRules")
}

func (c *carrierModel) isFeeWaived(id station.DepartureID) bool {
	return c.isDelayed[id] && c.getValue(id, "refund_delay_minutes") > 0
}

func (c *carrierModel) getRefundFee(ticket station.Ticket) station.Money {
	if c.isFeeWaived(ticket.Departure) {
		return 0
	}
	return (ticket.Fare*c.getValue(ticket.Departure, "refund_early_percent") + 50) / 100
}

func (c *carrierModel) getExchangeFee(ticket station.Ticket) station.Money {
	if c.isFeeWaived(ticket.Departure) {
		return 0
	}
	share := (ticket.Fare*c.getValue(ticket.Departure, "exchange_fee_percent") + 50) / 100
	return min(c.getValue(ticket.Departure, "exchange_fee")+share, ticket.Fare)
}

// runCarrierAction changes a rule, a departure's carrier or its delay, or issues a statement.
func (m *orderModel) runCarrierAction(t *rapid.T) {
	if m.mode == station.ModeOffline { // Neither would the kiosk learn of a change, nor the ledger of its sales.
		t.Skip()
	}
	if m.carriers.values == nil {
		m.carriers = carrierModel{
			values:    map[modelRuleKey]int{},
			isRelief:  map[station.DepartureID]bool{},
			isDelayed: map[station.DepartureID]bool{},
		}
	}
	actions := []func(*rapid.T){m.setAnyRule, m.setAnyRule, m.swapCarrier, m.toggleDelay, m.issueAnyStatement}
	drawElement(t, actions, "carrierAction")(t)
	require.NoError(t, m.kiosk.App.Client.RefreshCatalog(t.Context()))
}

func (m *orderModel) setAnyRule(t *rapid.T) {
	rule := drawElement(t, modelRules, "rule")
	value := drawElement(t, rule.otherValues, "value")
	carrier := drawElement(t, append([]string{""}, modelCarriers...), "carrier")
	text := fmt.Sprint(value)
	if rule.hasDecimals {
		text = fmt.Sprintf("%d.%02d", value/100, value%100)
	}
	service := m.cluster.AdminApp.Admin
	if carrier == "" {
		require.NoError(t, service.SetRule(t.Context(), dispatcher.Confirm(), rule.name, text))
	} else {
		require.NoError(t, service.SetCarrierRule(t.Context(), dispatcher.Confirm(), carrier, rule.name, text))
	}
	m.carriers.values[modelRuleKey{carrier, rule.name}] = value
}

func (m *orderModel) swapCarrier(t *rapid.T) {
	id := drawElement(t, m.rides, "ride").ID
	m.carriers.isRelief[id] = !m.carriers.isRelief[id]
	bus := admin.Bus{Carrier: m.carriers.getCarrier(id)}
	require.NoError(t, getError(m.cluster.AdminApp.Admin.SwapBus(t.Context(), dispatcher.Confirm(), id, bus)))
}

func (m *orderModel) toggleDelay(t *rapid.T) {
	id := drawElement(t, m.rides, "ride").ID
	m.carriers.isDelayed[id] = !m.carriers.isDelayed[id]
	var delay time.Duration
	if m.carriers.isDelayed[id] {
		delay = 30 * time.Minute
	}
	require.NoError(t, getError(m.cluster.AdminApp.Admin.SetDelay(t.Context(), dispatcher, id, delay)))
}

// issueAnyStatement requires that all of a departure's carrier's statements then add up to what it has earned.
func (m *orderModel) issueAnyStatement(t *rapid.T) {
	carrier := m.carriers.getCarrier(drawElement(t, m.rides, "ride").ID)
	reports := m.cluster.AdminApp.Reports
	period := report.Period{From: m.rides[0].ID.Date(), Through: m.rides[len(m.rides)-1].ID.Date()}
	if err := issueStatement(t.Context(), reports, carrier, period); err != nil {
		require.ErrorContains(t, err, "has nothing through")
	}
	statements, err := reports.ListStatements(t.Context(), carrier)
	require.NoError(t, err)
	var actual station.Money
	for _, statement := range statements {
		actual += statement.Total.Payable()
	}

	grossByDeparture := map[station.DepartureID]station.Money{}
	for _, ticket := range m.validTickets {
		grossByDeparture[ticket.Departure] += ticket.Fare
	}
	var expected station.Money
	for id, gross := range grossByDeparture {
		if m.carriers.getCarrier(id) == carrier {
			commission := (gross*m.carriers.getValue(id, station.CommissionRule) + 5000) / 10000
			expected += gross - commission - m.carriers.getValue(id, station.DepartureChargeRule)
		}
	}
	require.Equal(t, expected, actual, "the statements of %s", carrier)
}
