package httpapi

import (
	"cmp"
	"context"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui/printer"
)

// receiptColumns is the width of a receipt as text.
const receiptColumns = 42

// ReceiptText is an order's receipt, laid out for a font of fixed width.
type ReceiptText struct {
	Text string `json:"text"`
}

// NewReceiptText lays out the receipt of order.
func NewReceiptText(snapshot *catalog.Catalog, language i18n.Language, order station.Order) ReceiptText {
	return ReceiptText{Text: printer.BuildReceiptDocument(snapshot, language, order).RenderText(receiptColumns)}
}

type receiptInput struct {
	OrderPath
	Language string `query:"lang" doc:"en or zh; en if left out"`
}

func (s *server) getPathOrder(ctx context.Context, caller principal, path OrderPath) (station.Order, error) {
	id, err := parsePathOrderID(path.ID)
	if err != nil {
		return station.Order{}, err
	}
	return s.sales.Queries.GetOrder(ctx, caller.actor(), id)
}

func (s *server) getReceipt(ctx context.Context, caller principal, input *receiptInput) (ReceiptText, error) {
	language, err := i18n.Parse(cmp.Or(input.Language, string(i18n.English)))
	if err != nil {
		return ReceiptText{}, err
	}
	order, err := s.getPathOrder(ctx, caller, input.OrderPath)
	if err != nil {
		return ReceiptText{}, err
	}
	return NewReceiptText(s.sales.Catalog(), language, order), nil
}

// PrintedReceipt is the printer's state after a receipt.
type PrintedReceipt struct {
	PaperLow bool `json:"paper_low"`
}

func (s *server) printReceipt(ctx context.Context, caller principal, input *OrderPath) (PrintedReceipt, error) {
	order, err := s.getPathOrder(ctx, caller, *input)
	if err != nil {
		return PrintedReceipt{}, err
	}
	return PrintReceipt(s.sales.Catalog(), s.spooler, order)
}

// PrintReceipt makes one attempt to print the receipt of order. spooler may be nil.
func PrintReceipt(snapshot *catalog.Catalog, spooler *printer.Spooler, order station.Order) (PrintedReceipt, error) {
	result := printDocument(spooler, func(language i18n.Language) printer.Document {
		return printer.BuildReceiptDocument(snapshot, language, order)
	})
	return PrintedReceipt{PaperLow: result.PaperLow}, result.Err
}

func printDocument(spooler *printer.Spooler, build func(i18n.Language) printer.Document) printer.JobResult {
	if err := checkHasPrinter(spooler); err != nil {
		return printer.JobResult{Err: err}
	}
	return <-spooler.Submit(printer.Job{Documents: []printer.Document{build(spooler.Language())}})
}

func checkHasPrinter(spooler *printer.Spooler) error {
	if spooler == nil || !spooler.IsConfigured() {
		return station.Errorf(printer.CodeNotPrinted, "this terminal has no printer; set one with `wicket printer set`")
	}
	return nil
}

// EndingChoice selects what a refund or a void ends.
type EndingChoice struct {
	Choice
	Extras    []int `json:"extras,omitempty" doc:"Lines of extras to end too. With them, no tickets are ended unless named"`
	PrintSlip bool  `json:"print_slip,omitempty" doc:"Print the slip on this terminal's printer"`
}

// parseExtraLines rejects an empty list, which must not stand for the whole order.
func (c EndingChoice) parseExtraLines() ([]int, error) {
	if c.Extras != nil && len(c.Extras) == 0 && len(c.Tickets) == 0 {
		return nil, station.Errorf(station.CodeInvalid, "extras is empty; name some lines, or leave it out")
	}
	return c.Extras, nil
}

// PresentEnding is PresentReceipt for a refund or a void that has been made, whose slip it prints if choice asks
// for that. The money has moved by then, so a failure of the printer is part of the result, and no error.
func (p Presenter) PresentEnding(receipt station.Receipt, choice EndingChoice, spooler *printer.Spooler) Receipt {
	view := p.PresentReceipt(receipt)
	if !choice.PrintSlip {
		return view
	}
	result := printDocument(spooler, func(language i18n.Language) printer.Document {
		return printer.BuildSlipDocument(p.Catalog, language, receipt)
	})
	if result.Err != nil {
		view.SlipError = result.Err.Error()
	}
	return view
}
