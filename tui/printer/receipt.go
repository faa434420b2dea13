package printer

import (
	"fmt"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
)

// refundReasons has the untranslated text of each reason.
var refundReasons = map[station.RefundReason]string{
	station.RefundEarly:     i18n.Key("returned early"),
	station.RefundLate:      i18n.Key("returned shortly before departure"),
	station.RefundMissed:    i18n.Key("returned after departure"),
	station.RefundCancelled: i18n.Key("the bus was cancelled"),
	station.RefundDelayed:   i18n.Key("the bus was delayed"),
	station.RefundConflict:  i18n.Key("settled by a supervisor"),
}

// rowBuilder builds the rows that tickets, receipts and slips share.
type rowBuilder struct {
	i18n.Language
	snapshot *catalog.Catalog
}

func (b rowBuilder) newAmountRow(label string, amount station.Money) Row {
	return Row{Left: label, Right: b.snapshot.Group.Currency.Format(amount)}
}

func (b rowBuilder) newExtraRow(extra station.Extra) Row {
	label := b.FormatItem(b.snapshot.DescribeItem(extra.ID))
	if extra.Count > 1 {
		label = fmt.Sprintf("%s x%d", label, extra.Count)
	}
	return b.newAmountRow(label, extra.Amount)
}

func (b rowBuilder) buildSellerRows() []Row {
	rules := &b.snapshot.Rules
	var rows []Row
	if rules.LegalName != "" {
		rows = append(rows, Row{Left: rules.LegalName})
	}
	if rules.TaxNumber != "" {
		rows = append(rows, Row{Left: b.T("Tax number"), Right: rules.TaxNumber})
	}
	return rows
}

func (b rowBuilder) buildTaxRows(taxes station.TaxTotals) []Row {
	var rows []Row
	for _, rate := range taxes.ListRates() {
		rows = append(rows, b.newAmountRow(b.T("Includes %s%% tax", rate.String()), taxes[rate].Tax))
	}
	return rows
}

// buildHeadingRows returns the title of a receipt or a slip, the seller, and when and where the entry was made.
func (b rowBuilder) buildHeadingRows(title string, order station.OrderID, metadata station.Metadata) []Row {
	terminal := b.snapshot.Terminal(metadata.Terminal)
	return slices.Concat(
		[]Row{{Left: title, Right: b.snapshot.Group.Currency.Code, Large: true}},
		b.buildSellerRows(),
		[]Row{
			{Left: b.T("Order"), Right: order.String()},
			{
				Left:  strings.TrimSpace(terminal.Name + " " + metadata.Operator),
				Right: metadata.At.In(b.snapshot.Timetable.Zone(terminal.Station)).Format(dateTimeLayout),
			},
			separatorRow,
		},
	)
}

func (b rowBuilder) buildTicketRows(ticket station.Ticket) []Row {
	fareType := b.FormatItem(b.snapshot.DescribeItem(ticket.FareType))
	departs := ticket.Departs.In(b.snapshot.Timetable.Zone(ticket.From))
	return []Row{
		b.newAmountRow(ticket.Number.String()+" "+fareType, ticket.Fare),
		{Left: b.snapshot.StopName(ticket.From) + " - " + b.snapshot.StopName(ticket.To)},
		{Left: departs.Format(dateTimeLayout) + " " + ticket.Trip},
	}
}

// buildPaymentRows lists payments, each multiplied by sign, after their rounding.
func (b rowBuilder) buildPaymentRows(payments []station.Payment, sign station.Money) []Row {
	var rows []Row
	if rounding := station.SumRounding(payments); rounding != 0 {
		rows = append(rows, b.newAmountRow(b.T("Rounding"), sign*rounding))
	}
	for _, payment := range payments {
		method := i18n.Capitalize(b.FormatItem(b.snapshot.DescribeItem(payment.Method)))
		rows = append(rows, b.newAmountRow(method, sign*payment.Amount))
		if payment.Reference != "" {
			rows = append(rows, Row{Left: b.T("Reference"), Right: payment.Reference})
		}
	}
	return rows
}

// BuildReceiptDocument lays out the receipt of order. It subtracts what has been paid back or credited since the sale.
func BuildReceiptDocument(snapshot *catalog.Catalog, language i18n.Language, order station.Order) Document {
	b := rowBuilder{Language: language, snapshot: snapshot}
	rows := b.buildHeadingRows(b.T("RECEIPT"), order.ID, order.Sold)
	hasChanged := false
	addEnding := func(state station.TicketState, amount station.Money) {
		if !state.IsValidForTravel() {
			rows = append(rows, b.newAmountRow(i18n.Capitalize(b.T("%s", state)), -amount))
			hasChanged = true
		}
	}
	for _, ticket := range order.Tickets {
		rows = append(rows, b.buildTicketRows(ticket)...)
		addEnding(ticket.State, ticket.Changed.Refunded)
	}
	for _, extra := range order.Extras {
		rows = append(rows, b.newExtraRow(extra))
		addEnding(extra.State, extra.Amount)
	}
	net, taxes := order.SumNet()
	total := b.newAmountRow(b.T("Total"), net)
	total.Large = true
	rows = slices.Concat(rows, []Row{separatorRow, total}, b.buildTaxRows(taxes), []Row{separatorRow})
	if hasChanged {
		rows = append(rows, Row{Left: b.T("Paid at the sale:")})
	}
	return Document{Rows: append(rows, b.buildPaymentRows(order.Payments, 1)...)}
}

// BuildSlipDocument lays out the slip of a refund or a void, which the passenger signs.
func BuildSlipDocument(snapshot *catalog.Catalog, language i18n.Language, receipt station.Receipt) Document {
	b := rowBuilder{Language: language, snapshot: snapshot}
	title := b.T("VOID SLIP")
	reason := b.T("sold by mistake")
	if receipt.Kind == station.KindRefund {
		title = b.T("REFUND SLIP")
		reason = b.T("returned by the buyer")
	}
	rows := b.buildHeadingRows(title, receipt.Order, receipt.Metadata)
	taxes := station.TaxTotals{}
	hasTicketReason := false
	for _, change := range receipt.Changes {
		rows = append(rows, b.buildTicketRows(change.Ticket)...)
		taxes.Add(change.Ticket.TaxRate, change.Refunded)
		if change.Reason != "" {
			hasTicketReason = true
			rows = append(rows,
				b.newAmountRow(b.T("Fee %s%%", change.FeeRate.String()), -change.Fee),
				Row{Left: b.T("Reason"), Right: b.Translate(refundReasons[change.Reason])})
		}
	}
	for _, extra := range receipt.EndedExtras {
		rows = append(rows, b.newExtraRow(extra))
		taxes.Add(extra.TaxRate, extra.Amount)
	}
	if !hasTicketReason {
		rows = append(rows, Row{Left: b.T("Reason"), Right: reason})
	}
	if receipt.Approver != "" {
		rows = append(rows, Row{Left: b.T("Approved by"), Right: receipt.Approver})
	}
	total := b.newAmountRow(b.T("Paid back"), receipt.Refunded)
	total.Large = true
	blankRow := Row{Left: " "}
	return Document{Rows: slices.Concat(
		rows,
		[]Row{separatorRow, total},
		b.buildTaxRows(taxes),
		b.buildPaymentRows(receipt.Payments, -1),
		[]Row{blankRow, blankRow, {Left: b.T("Signature"), Right: strings.Repeat("_", signatureLength)}},
	)}
}

// signatureLength fits beside its label on the narrow paper.
const signatureLength = 20

// buildPriceRows returns the rows below a ticket's fare: its own extras among extras, their total, and the tax.
func (b rowBuilder) buildPriceRows(ticket station.Ticket, extras []station.Extra) []Row {
	var rows []Row
	total := ticket.Fare
	taxes := station.TaxTotals{}
	taxes.Add(ticket.TaxRate, ticket.Fare)
	for _, extra := range (station.Order{Extras: extras}).ListTicketExtras(ticket.Number) {
		rows = append(rows, b.newExtraRow(extra))
		total += extra.Amount
		taxes.Add(extra.TaxRate, extra.Amount)
	}
	if total != ticket.Fare {
		rows = append(rows, b.newAmountRow(b.T("Total"), total))
	}
	return append(rows, b.buildTaxRows(taxes)...)
}
