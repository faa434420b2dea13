package printer

import "wicket/station"

// The error codes of a failed job. Neither undoes a sale.
const (
	// CodeNotPrinted means that nothing was sent.
	CodeNotPrinted station.ErrorCode = "not_printed"
	// CodeMaybePrinted means that part of the job may have been printed, so someone must check the printer.
	CodeMaybePrinted station.ErrorCode = "maybe_printed"
)

func newUnreachableError(cause error) error {
	return station.Errorf(CodeNotPrinted, "the printer cannot be reached; check its power and cable (%v)", cause)
}

func newInterruptedError(cause error) error {
	return station.Errorf(CodeMaybePrinted, "printing was cut short; see what came out before reprinting (%v)", cause)
}

func newBacklogError() error {
	return station.Errorf(CodeNotPrinted, "the printer has fallen behind; check it, then reprint")
}
