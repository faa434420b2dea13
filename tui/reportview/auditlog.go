package reportview

import (
	"context"
	"iter"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// BuildAuditLogTable returns a table that streams records.
func BuildAuditLogTable(catalog *catalog.Catalog, records iter.Seq2[report.AuditRecord, error]) tabular.Table {
	return tabular.Table{
		Key:   "log",
		Title: i18n.Key("Log"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("at", i18n.Key("Time")),
			tabular.OptionalColumn("terminal", i18n.Key("Window")),
			tabular.RequiredColumn("by", i18n.Key("By")),
			tabular.OptionalColumn("approver", i18n.Key("Approved by")),
			tabular.RequiredColumn("action", i18n.Key("Action")),
			tabular.RequiredColumn("subject", i18n.Key("Subject")),
			tabular.OptionalColumn("amount", i18n.Key("Amount")),
			tabular.RequiredColumn("detail", i18n.Key("Detail")),
		},
		Rows: tabular.StreamRows(records, func(record report.AuditRecord) tabular.Row {
			var amount any
			if record.Amount != 0 {
				amount = record.Amount
			}
			if record.Action == report.ActionDayClose || record.Action == station.ActionOutage {
				record.Detail = "" // It is JSON, which the daily report or the outage table presents.
			}
			return tabular.Row{
				record.At,
				formatTerminalCell(catalog, record.Terminal),
				formatActor(record.Actor),
				record.Approver,
				tabular.TranslatedCell(record.Action),
				record.Subject,
				amount,
				record.Detail,
			}
		}),
	}
}

// BuildCounterRepairTable returns the table of repairs, which is the result of reports.ListCounterRepairs.
func BuildCounterRepairTable(reports report.Service, repairs []report.AuditRecord) tabular.Table {
	catalog := reports.Queries.Catalog()
	return tabular.Table{
		Key:   "counter_repairs",
		Title: i18n.Key("Counter repairs"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("at", i18n.Key("Time")),
			tabular.RequiredColumn("terminal", i18n.Key("Terminal")),
			tabular.RequiredColumn("found", i18n.Key("Found in Redis")),
			tabular.RequiredColumn("counter", i18n.Key("Reset to")),
		},
		Rows: tabular.MapRows(repairs, func(repair report.AuditRecord) tabular.Row {
			return tabular.Row{repair.At, catalog.Terminal(repair.Terminal).Name, repair.Subject, repair.Detail}
		}),
	}
}

// LoadOutageTable returns the table of the outages that ended in period, latest first.
// If the ledger cannot be read, it returns the table without rows together with the error.
func LoadOutageTable(ctx context.Context, reports report.Service, period report.Period) (tabular.Table, error) {
	records, err := reports.ListOutages(ctx, period)
	if err != nil {
		return buildOutageTable(nil), err
	}
	catalog := reports.Queries.Catalog()
	var rows []tabular.Row
	for _, record := range slices.Backward(records) {
		outage, err := station.ParseOutage(record.AuditEvent)
		if err != nil {
			return tabular.Table{}, err
		}
		terminal := catalog.Terminal(record.Terminal)
		rows = append(rows, tabular.Row{
			terminal.Name,
			catalog.StopName(terminal.Station),
			outage.From,
			outage.Until,
			max(roundUpToMinutes(outage.Until.Sub(outage.From)), 1),
			outage.Sold.Tickets,
			outage.Sold.Amount,
		})
	}
	return buildOutageTable(rows), nil
}

func buildOutageTable(rows []tabular.Row) tabular.Table {
	return tabular.Table{
		Key:   "outages",
		Title: i18n.Key("Outages"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("terminal", i18n.Key("Terminal")),
			tabular.OptionalColumn("station", i18n.Key("Station")),
			tabular.RequiredColumn("from", i18n.Key("Began")),
			tabular.RequiredColumn("until", i18n.Key("Ended")),
			tabular.RequiredColumn("minutes", i18n.Key("Minutes")),
			tabular.RequiredColumn("tickets_sold", i18n.Key("Sold")),
			tabular.RequiredColumn("takings", i18n.Key("Takings")),
		},
		Rows: tabular.IterateSlice(rows),
	}
}

func roundUpToMinutes(duration time.Duration) int {
	return int((duration + time.Minute - 1) / time.Minute)
}
