package window_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station/storage"
	"wicket/tui/printer/printertest"
)

func TestPrintWaiting_OneKeyPrintsOriginals(t *testing.T) {
	f := openFixture(t)
	f.fakePrinter.StallNextJob(printertest.PaperOut)
	f.sell(rowSoon, "00000001") // The paper runs out during this job, so part of the ticket may have come out.
	f.WaitForText("not printed: 00000001")
	f.sell(rowSoon, "00000002")
	f.sell(rowSoon, "00000003")
	f.WaitForText("Sold but not printed: 00000001-00000003", "out of paper")

	f.fakePrinter.SetPaperState(printertest.PaperLoaded)
	f.WaitForText("not printed: 00000001-00000003", "The printer is ready").WaitForTextGone("out of paper")
	f.Press("f8").WaitForTextGone("not printed")

	printouts := f.fakePrinter.WaitForPrintouts(3)
	require.Len(t, printouts, 3)
	require.Regexp(t, `COPY \*\* +00000001`, printouts[0].Text)
	require.Regexp(t, `BUS TICKET +00000002`, printouts[1].Text)
	require.Regexp(t, `BUS TICKET +00000003`, printouts[2].Text)
	require.Equal(t, 1, f.fakePrinter.DrawerOpenCount())
	require.Equal(t, "00000001", f.findLastEntry(storage.JournalFilter{}).AuditEvent.Subject)
}
