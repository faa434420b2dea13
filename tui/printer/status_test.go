package printer_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
)

func TestPrint_PaperEndsMidJob(t *testing.T) {
	device := printertest.Start(t)
	device.StallNextJob(printertest.PaperOut)
	actual := device.Settings().Print(t.Context(), newTicketJob(""))
	require.False(t, actual.Sent)
	require.Equal(t, printer.CodeMaybePrinted, station.GetErrorCode(actual.Err))
	require.ErrorContains(t, actual.Err, "the paper ran out")
}

func TestPrint_JobNeverProcessed(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a timeout of 2 s")
	}
	device := printertest.Start(t)
	device.StallNextJob(printertest.PaperLoaded)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	actual := device.Settings().Print(ctx, newTicketJob(""))
	require.False(t, actual.Sent)
	require.Equal(t, printer.CodeMaybePrinted, station.GetErrorCode(actual.Err))
}

func TestPrint_PrinterWithoutStatusCommands(t *testing.T) {
	for name, configure := range map[string]func(*printertest.Printer){
		"no replies": (*printertest.Printer).IgnoreStatusQueries,
		"no GS r":    (*printertest.Printer).IgnoreBufferedQueries,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			device := printertest.Start(t)
			configure(device)
			require.Equal(t, printer.JobResult{Sent: true}, device.Settings().Print(t.Context(), newTicketJob("")))
			require.Len(t, device.WaitForPrintouts(1), 1)
		})
	}
}
