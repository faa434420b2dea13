package ledger

import (
	"cmp"
	"context"
	"slices"

	"wicket/station"
	"wicket/station/report"
	"wicket/store/sqldb"
)

// ListDepartureEarnings returns the subtotals of the departures whose service date is in period.
func (u unionSnapshot) ListDepartureEarnings(
	ctx context.Context, period report.Period,
) ([]report.DepartureEarnings, error) {
	return u.listEarnings(ctx, station.NewDepartureID(period.From, 0), station.NewDepartureID(period.Through+1, 0))
}

// ListDepartureSubtotals returns the subtotals of the departure id.
func (u unionSnapshot) ListDepartureSubtotals(
	ctx context.Context, id station.DepartureID,
) ([]report.DepartureEarnings, error) {
	return u.listEarnings(ctx, id, id+1)
}

// listEarnings returns one subtotal for each departure with an ID in [from, until) and each carrier on its tickets
// and extras, in that order.
func (u unionSnapshot) listEarnings(
	ctx context.Context, from, until station.DepartureID,
) ([]report.DepartureEarnings, error) {
	rows, err := u.queryBoth(ctx, from.Date(), func(s snapshot) ([]earningsRow, error) {
		return s.listEarningsRows(ctx, from, until)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b earningsRow) int {
		return cmp.Or(cmp.Compare(a.Departure, b.Departure), cmp.Compare(a.Carrier, b.Carrier))
	})
	var subtotals []report.DepartureEarnings
	for _, row := range rows {
		row.Tax = row.taxRate.ExtractTax(row.taxedPrice) * station.Money(row.itemCount)
		last := len(subtotals) - 1
		if last >= 0 && subtotals[last].Departure == row.Departure && subtotals[last].Carrier == row.Carrier {
			subtotals[last].Merge(row.DepartureEarnings)
		} else {
			subtotals = append(subtotals, row.DepartureEarnings)
		}
	}
	return subtotals, nil
}

// earningsRow sums tickets or extras that have one tax rate and, unless that is zero, one price.
// Tax is rounded for each item, as it is printed.
type earningsRow struct {
	report.DepartureEarnings
	taxRate    station.Rate
	taxedPrice station.Money
	itemCount  int
}

func (r *earningsRow) fields() []any {
	return []any{
		&r.Departure, &r.Carrier, &r.taxRate, &r.taxedPrice, &r.itemCount,
		timeScanner{&r.DepartureTime}, &r.Trip, &r.PassengerCount, &r.Gross, &r.Fees, &r.Extras,
	}
}

func (s snapshot) listEarningsRows(ctx context.Context, from, until station.DepartureID) ([]earningsRow, error) {
	const (
		countValid = "SUM(CASE WHEN t.state IN " + travelStates + " THEN 1 ELSE 0 END)"
		sumValid   = "SUM(CASE WHEN t.state IN " + travelStates + " THEN t.fare ELSE 0 END)"
		extraSums  = "x.tax_rate, CASE WHEN x.tax_rate = 0 THEN 0 ELSE x.amount END, COUNT(*)"
		// isCarrierRevenue selects the extras that belong to the carrier and have not ended.
		isCarrierRevenue = "x.for_carrier = 1 AND c.line IS NULL"
		groupByKey       = " GROUP BY 1, 2, 3, 4"
	)
	tables := s.tables
	queries := []string{
		"SELECT t.departure, t.carrier, t.tax_rate, CASE WHEN t.tax_rate = 0 THEN 0 ELSE t.fare END, " + countValid +
			", MIN(t.departs_us), MIN(t.trip), " + countValid + ", " + sumValid + ", COALESCE(SUM(c.fee), 0), 0" +
			" FROM " + tables.tickets + " t LEFT JOIN " + tables.changes + " c" +
			" ON t.state IN ('refunded', 'exchanged') AND c.number = t.number AND c.version = t.version" +
			" WHERE t.departure >= ? AND t.departure < ? AND t.state <> 'void'",
		"SELECT t.departure, t.carrier, " + extraSums + ", MIN(t.departs_us), MIN(t.trip), 0, 0, 0, SUM(x.amount)" +
			" FROM " + tables.tickets + " t" + s.dialect.orderedJoin + tables.extras + " x" +
			" ON x.order_id = t.order_id AND x.number = t.number" + joinExtraChange(tables) +
			" WHERE t.departure >= ? AND t.departure < ? AND " + isCarrierRevenue,
		// Only an extra that was sold alone has its own departure.
		"SELECT x.departure, x.carrier, " + extraSums + ", NULL, '', 0, 0, 0, SUM(x.amount)" +
			" FROM " + tables.extras + " x" + joinExtraChange(tables) +
			" WHERE x.departure >= ? AND x.departure < ? AND " + isCarrierRevenue,
	}
	hasExtras, err := sqldb.QueryValue[bool](ctx, s.db, "SELECT EXISTS (SELECT 1 FROM "+tables.extras+")")
	if err != nil {
		return nil, wrapError("check for extras", err)
	}
	if !hasExtras { // This spares a second pass over the tickets.
		queries = queries[:1]
	}
	var rows []earningsRow
	for _, query := range queries {
		queryRows, err := sqldb.QueryAll(ctx, s.db, (*earningsRow).fields, query+groupByKey, from, until)
		if err != nil {
			return nil, wrapError("list departure earnings", err)
		}
		rows = append(rows, queryRows...)
	}
	return rows, nil
}
