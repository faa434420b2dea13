package station

import (
	"maps"
	"slices"
)

// TaxTotal is amounts that include tax at one rate, and the sum of the tax of each.
type TaxTotal struct {
	Gross Money `json:"gross"`
	Tax   Money `json:"tax"`
}

// TaxTotals has a total for each rate above zero.
type TaxTotals map[Rate]TaxTotal

// Add counts the amount of one ticket or extra, which is negative if it is paid back. Tax is rounded
// for each amount, as it is printed, so the totals of any grouping add up to the minor unit.
func (t TaxTotals) Add(rate Rate, gross Money) {
	if rate != 0 {
		t[rate] = TaxTotal{Gross: t[rate].Gross + gross, Tax: t[rate].Tax + rate.ExtractTax(gross)}
	}
}

// Merge adds other to t.
func (t TaxTotals) Merge(other TaxTotals) {
	for rate, total := range other {
		t[rate] = TaxTotal{Gross: t[rate].Gross + total.Gross, Tax: t[rate].Tax + total.Tax}
	}
}

// ListRates returns the rates whose totals are not zero, ascending.
func (t TaxTotals) ListRates() []Rate {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(rate Rate) bool { return t[rate] == TaxTotal{} })
}

// SumNet returns what the order has cost after all of its changes, before any rounding of cash, and the tax in that.
func (o Order) SumNet() (net Money, taxes TaxTotals) {
	taxes = TaxTotals{}
	for _, ticket := range o.Tickets {
		net += ticket.Fare - ticket.Changed.Refunded
		taxes.Add(ticket.TaxRate, ticket.Fare)
		taxes.Add(ticket.TaxRate, -ticket.Changed.Refunded)
	}
	for _, extra := range o.Extras {
		if extra.State == TicketIssued {
			net += extra.Amount
			taxes.Add(extra.TaxRate, extra.Amount)
		}
	}
	return net, taxes
}
