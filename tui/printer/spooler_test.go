package printer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
)

func startSpooler(t *testing.T) (*printer.Spooler, *printertest.Printer) {
	dataDir := t.TempDir()
	device := printertest.Start(t).SaveSettings(dataDir)
	spooler := printer.NewSpooler(dataDir, i18n.English)
	t.Cleanup(spooler.Close)
	return spooler, device
}

func TestSpooler_FailedJobIsNotSentOrRetried(t *testing.T) {
	spooler, device := startSpooler(t)

	device.SetPaperState(printertest.PaperOut)
	actual := <-spooler.Submit(newTicketJob("first"))
	require.Equal(t, printer.CodeNotPrinted, station.GetErrorCode(actual.Err))

	device.SetPaperState(printertest.PaperLow)
	actual = <-spooler.Submit(newTicketJob("second"))
	require.Equal(t, printer.JobResult{Sent: true, PaperLow: true}, actual)
	printouts := device.WaitForPrintouts(1)
	require.Len(t, printouts, 1)
	require.Contains(t, printouts[0].Text, "second")

	device.RefuseConnections()
	actual = <-spooler.Submit(newTicketJob("third"))
	require.Equal(t, printer.CodeNotPrinted, station.GetErrorCode(actual.Err))
}

func TestSpooler_KeepsOrderWithoutStatusReplies(t *testing.T) {
	spooler, device := startSpooler(t)
	device.IgnoreStatusQueries()
	spooler.Submit(newTicketJob("first"))
	spooler.Submit(newTicketJob("second"))

	printouts := device.WaitForPrintouts(2)
	require.Contains(t, printouts[0].Text, "first")
	require.Contains(t, printouts[1].Text, "second")
}
