package reportview

import (
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/timetable"
	"wicket/tui/tabular"
)

// SourceRow is an edition of a source that is in use or has not begun, or a source that was removed.
type SourceRow struct {
	SourceName string
	edition    timetable.Edition
	status     string // untranslated
}

// ListSourceRows returns the rows of [BuildSourceTable].
func ListSourceRows(catalog *catalog.Catalog, today station.Date) []SourceRow {
	var rows []SourceRow
	for _, source := range catalog.Sources.List() {
		if source.IsEmpty() && source.Previous != "" {
			removed := timetable.Edition{Timetable: &timetable.Timetable{}}
			rows = append(rows, SourceRow{SourceName: source.Name, edition: removed, status: i18n.Key("removed")})
		}
		for _, edition := range source.Editions[max(0, source.FindEditionIndex(today)):] {
			status := i18n.Key("in use")
			if edition.From > today {
				status = i18n.Key("upcoming")
			}
			rows = append(rows, SourceRow{SourceName: source.Name, edition: edition, status: status})
		}
	}
	return rows
}

// BuildSourceTable lists the sources of the timetable.
func BuildSourceTable(rows []SourceRow) tabular.Table {
	return tabular.Table{
		Key:   "sources",
		Title: i18n.Key("Timetable"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("source", i18n.Key("Source")),
			tabular.RequiredColumn("status", i18n.Key("Status")),
			tabular.OptionalColumn("from", i18n.Key("First day")),
			tabular.RequiredColumn("trips", i18n.Key("Trips")),
			tabular.RequiredColumn("stops", i18n.Key("Stops")),
			tabular.OptionalColumn("file", i18n.Key("File")),
			tabular.OptionalColumn("imported", i18n.Key("Imported")),
		},
		Rows: tabular.MapRows(rows, func(row SourceRow) tabular.Row {
			edition := row.edition
			firstDay := ""
			if edition.From != 0 {
				firstDay = edition.From.String()
			}
			return tabular.Row{
				row.SourceName, tabular.TranslatedCell(row.status), firstDay, edition.Timetable.CountRuns(),
				len(edition.Timetable.Stops), edition.FileName, edition.ImportedAt,
			}
		}),
	}
}
