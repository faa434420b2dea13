package printer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
)

// Ticket has the values that are printed on a ticket. Its times are in the zones that they are shown in.
type Ticket struct {
	station.Ticket
	FromName, ToName      string
	Gate, Window          string
	DepartureTime, SoldAt time.Time
	Currency              station.Currency
	QR                    string
	IsCopy                bool

	FareTypeNames station.Names
	IsSeatless    bool
	PriceRows     []Row // the extras and the tax
	SellerRows    []Row // the seller's legal details and conditions
}

// BuildTicketDocuments returns a document for each of tickets, with its departure's time and gate in snapshot.
// extras are those of the tickets' order, and each is printed on its own ticket.
func BuildTicketDocuments(
	snapshot *catalog.Catalog, language i18n.Language, tickets []station.Ticket, isCopy bool, extras ...station.Extra,
) []Document {
	builder := rowBuilder{Language: language, snapshot: snapshot}
	documents := make([]Document, len(tickets))
	for i, ticket := range tickets {
		printable := newTicket(snapshot, ticket, isCopy)
		printable.PriceRows = builder.buildPriceRows(ticket, extras)
		printable.SellerRows = append(builder.buildSellerRows(), Row{Left: snapshot.Rules.TicketConditions})
		documents[i] = printable.BuildDocument(language)
	}
	return documents
}

func newTicket(snapshot *catalog.Catalog, ticket station.Ticket, isCopy bool) Ticket {
	terminal := snapshot.Terminal(ticket.Sold.Terminal)
	printable := Ticket{
		Ticket:   ticket,
		FromName: snapshot.StopName(ticket.From),
		ToName:   snapshot.StopName(ticket.To),
		Window:   strings.TrimSpace(terminal.Name + " " + ticket.Sold.Operator),
		SoldAt:   ticket.Sold.At.In(snapshot.Timetable.Zone(terminal.Station)),
		Currency: snapshot.Group.Currency,
		QR:       snapshot.EncodeTicketCode(ticket),
		IsCopy:   isCopy,

		FareTypeNames: snapshot.DescribeItem(ticket.FareType).Names,
		IsSeatless:    snapshot.IsSeatless(ticket.FareType),
	}
	printable.DepartureTime, _ = snapshot.GetDepartureTime(ticket)
	if departure, err := snapshot.FindDeparture(ticket.Departure); err == nil {
		printable.Gate = departure.GateAt(ticket.Legs.From)
	}
	return printable
}

// BuildDocument lays the ticket out in language.
func (t Ticket) BuildDocument(language i18n.Language) Document {
	heading := language.T("BUS TICKET")
	if t.IsCopy {
		heading = language.T("** COPY **")
	}
	seat := cmp.Or(t.Seat.String(), language.T("any"))
	if t.IsSeatless || t.FareType == station.FareFreeChild {
		seat = language.T("none")
	}
	fareType := language.FormatItem(station.Item[string]{ID: string(t.FareType), Names: t.FareTypeNames})
	rows := slices.Concat([]Row{
		{Left: heading, Right: t.Number.String(), Large: true},
		separatorRow,
		{Left: language.T("From"), Right: t.FromName},
		{Left: language.T("To"), Right: t.ToName, Large: true},
		{Left: t.DepartureTime.Format(dateTimeLayout), Right: t.Trip, Large: true},
		{Left: language.T("Seat %s", seat), Right: language.T("Gate %s", cmp.Or(t.Gate, "-")), Large: true},
		{Left: language.T("Fare (%s)", fareType), Right: t.formatFare(language)},
	}, t.PriceRows, []Row{
		{Left: language.T("Carrier"), Right: t.Carrier},
		{Left: t.Name, Right: t.MaskedID},
		separatorRow,
		{Left: t.Window, Right: t.SoldAt.Format(dateTimeLayout)},
	}, t.SellerRows)
	return Document{
		Rows:     slices.DeleteFunc(rows, func(row Row) bool { return row == Row{} }),
		QR:       t.QR,
		Currency: t.Currency,
	}
}

// formatFare returns the fare with its currency symbol.
func (t Ticket) formatFare(language i18n.Language) string {
	symbol, _ := currency.GetSymbol(t.Currency.Code, currency.NewLocale(string(language)))
	if symbol == t.Currency.Code {
		symbol += " "
	}
	return symbol + t.Currency.Format(t.Fare)
}
