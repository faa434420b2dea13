package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
)

const (
	signatureLine = "____________________"
	// seatColumnWidth fits every seat and child's place.
	seatColumnWidth = 4

	boardedMark = "*"
	throughMark = "<"
)

// BuildManifestDocument lays out the manifest that a driver signs and takes along.
func BuildManifestDocument(snapshot *catalog.Catalog, language i18n.Language, manifest report.DriverManifest) Document {
	signatureRows := []Row{
		{Left: language.T("Printed"), Right: formatAtCall(manifest, manifest.BuiltAt)},
		{Left: language.T("Driver"), Right: signatureLine, Large: true},
		{Left: language.T("Dispatcher"), Right: signatureLine, Large: true},
	}
	var rows []Row
	for _, section := range [][]Row{
		buildManifestHeader(snapshot, language, manifest),
		buildManifestWarning(language, manifest.PassengerList),
		buildManifestPassengers(snapshot, language, manifest),
		buildManifestTotals(snapshot, language, manifest),
	} {
		if len(section) > 0 {
			rows = append(append(rows, section...), separatorRow)
		}
	}
	return Document{Rows: slices.Concat(rows, signatureRows)}
}

// formatAtCall formats at in the time zone of the manifest's stop.
func formatAtCall(manifest report.DriverManifest, at time.Time) string {
	return at.In(manifest.Departure.Calls[manifest.Call].Departs.Location()).Format(dateTimeLayout)
}

func buildManifestHeader(snapshot *catalog.Catalog, language i18n.Language, manifest report.DriverManifest) []Row {
	departure := manifest.Departure
	call := departure.Calls[manifest.Call]
	departed := language.T("not checked out")
	if departedAt := departure.GetProgress(manifest.Call).DepartedAt; !departedAt.IsZero() {
		departed = formatAtCall(manifest, departedAt)
	}
	return []Row{
		{Left: language.T("MANIFEST"), Right: departure.Trip, Large: true},
		{Left: language.T("From"), Right: snapshot.StopName(call.Stop)},
		{Left: language.T("To"), Right: snapshot.StopName(departure.FullRoute().To())},
		{Left: language.T("Scheduled"), Right: formatAtCall(manifest, call.Departs)},
		{Left: language.T("Departed"), Right: departed},
		{Left: language.T("Carrier"), Right: cmp.Or(departure.Carrier, "-")},
		{Left: language.T("Vehicle"), Right: cmp.Or(departure.Vehicle, "-")},
		{Left: language.T("Driver"), Right: cmp.Or(departure.Driver, "-")},
	}
}

func buildManifestWarning(language i18n.Language, passengers report.PassengerList) []Row {
	if passengers.IsComplete() {
		return nil
	}
	rows := []Row{{Left: language.T("SALES MAY BE MISSING"), Centered: true, Large: true}}
	if passengers.IsOffline {
		rows = append(rows, Row{Left: language.T("Printed offline. Go by the passengers' tickets.")})
	}
	if names := passengers.UnreportedTerminals; len(names) > 0 {
		rows = append(rows, Row{Left: language.T("Not reported yet: %s", strings.Join(names, ", "))})
	}
	return rows
}

func buildManifestPassengers(snapshot *catalog.Catalog, language i18n.Language, manifest report.DriverManifest) []Row {
	if len(manifest.Tickets) == 0 {
		return []Row{{Left: language.T("No passengers.")}}
	}
	var rows []Row
	for _, ticket := range manifest.Tickets {
		mark := " "
		switch {
		case ticket.Legs.From < manifest.Call:
			mark = throughMark
		case ticket.State == station.TicketBoarded:
			mark = boardedMark
		}
		left := fmt.Sprintf("%-*s %s %s %s", seatColumnWidth, ticket.Seat, ticket.Number, mark, ticket.Name)
		rows = append(rows, Row{Left: strings.TrimRight(left, " "), Right: snapshot.StopName(ticket.To)})
	}
	return rows
}

func buildManifestTotals(snapshot *catalog.Catalog, language i18n.Language, manifest report.DriverManifest) []Row {
	totals := manifest.GetTotals()
	var rows []Row
	for call, count := range totals.AlightingCounts {
		if count > 0 {
			stopName := snapshot.StopName(manifest.Departure.Calls[call].Stop)
			rows = append(rows, Row{Left: language.T("To") + " " + stopName, Right: strconv.Itoa(count)})
		}
	}
	if totals.ThroughCount > 0 {
		label := throughMark + " " + language.T("From earlier stops")
		rows = append(rows, Row{Left: label, Right: strconv.Itoa(totals.ThroughCount)})
	}
	return append(rows,
		Row{Left: language.T("Tickets from this stop"), Right: strconv.Itoa(totals.JoiningCount)},
		Row{Left: boardedMark + " " + language.T("Boarded"), Right: strconv.Itoa(totals.BoardedCount)},
		Row{Left: language.T("Their fares"), Right: snapshot.Group.Currency.Format(totals.Fares)},
		Row{Left: language.T("Passengers"), Right: strconv.Itoa(len(manifest.Tickets)), Large: true},
	)
}

// PrintManifest prints manifest, and waits for the result. isPrinted is false with a nil error if the terminal has no
// printer.
func (s *Spooler) PrintManifest(snapshot *catalog.Catalog, manifest report.DriverManifest) (isPrinted bool, err error) {
	result := <-s.Submit(Job{Documents: []Document{BuildManifestDocument(snapshot, s.Language(), manifest)}})
	return result.Sent, result.Err
}
