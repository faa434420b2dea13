package printer_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
)

const ticketQR = "SIGNED.TEXT"

func newTicketJob(passengerName string) printer.Job {
	timestamp := time.Date(2027, 1, 2, 8, 55, 0, 0, time.UTC)
	ticket := printer.Ticket{
		Ticket: station.Ticket{
			Number: 1234, Seat: 17, Trip: "K102", Carrier: "Blue Coach",
			FareType: station.FareFull, Fare: 19200, Name: passengerName,
		},
		FromName: "东站", ToName: "杭州", Gate: "4", Window: "W3", DepartureTime: timestamp, SoldAt: timestamp,
		Currency: station.Currency{Code: "CNY", Digits: 2}, QR: ticketQR,
	}
	return printer.Job{Documents: []printer.Document{ticket.BuildDocument(i18n.Chinese)}, OpenDrawer: true}
}

func newSettings(kind printer.Kind, target string) printer.Settings {
	settings := printer.DefaultSettings()
	settings.Kind = kind
	settings.Target = target
	return settings
}

func TestPrint_ChineseTicketOnEachPaperWidth(t *testing.T) {
	for paperWidthMM, columnCount := range map[int]int{58: 32, 80: 48} {
		device := printertest.Start(t)
		settings := device.Settings()
		settings.PaperWidthMM = paperWidthMM
		settings.IsTextOnly = true
		require.Equal(t, printer.JobResult{Sent: true}, settings.Print(t.Context(), newTicketJob("旅客𠮷 é€")))

		printout := device.WaitForPrintouts(1)[0]
		for _, expected := range []string{"00001234", "杭州", "￥192.00", "旅客? e?"} {
			require.Contains(t, printout.Text, expected)
		}
		require.Equal(t, ticketQR, printout.QR)
		require.Equal(t, 1, device.DrawerOpenCount())
		encodedText := string(device.ReceivedBytes())
		require.Contains(t, encodedText, "\xa3\xa4192.00")
		for _, line := range strings.Split(encodedText, "\n")[:8] {
			require.Len(t, line, columnCount)
		}
	}
}

func TestPrint_NameCannotInjectCommandsOrOverflow(t *testing.T) {
	const openDrawerAndCut = "\x1bp\x00\x19\xfa\x1dVB\x00"
	device := printertest.Start(t)
	settings := device.Settings()
	settings.PaperWidthMM = 58
	settings.HasDrawer = false
	jobCount := 0
	rapid.Check(t, func(t *rapid.T) {
		settings.Print(t.Context(), newTicketJob(rapid.String().Draw(t, "name")+openDrawerAndCut))
		jobCount++
		require.Len(t, device.WaitForPrintouts(jobCount), jobCount)
		require.Zero(t, device.DrawerOpenCount())
	})
	for line := range bytes.SplitSeq(device.ReceivedBytes(), []byte("\n")) {
		require.LessOrEqual(t, len(line), 32, "line %q", line)
	}
}

func TestPrint_SerialDevice(t *testing.T) {
	printerSide, port, err := pty.Open()
	require.NoError(t, err)
	defer printerSide.Close()
	defer port.Close()
	device := printertest.Start(t)
	go device.Serve(printerSide)

	actual := newSettings(printer.KindDevice, port.Name()).Print(t.Context(), newTicketJob(""))
	require.Equal(t, printer.JobResult{Sent: true}, actual)
	require.Equal(t, ticketQR, device.WaitForPrintouts(1)[0].QR)
}

func TestPrint_RejectsRegularFileAsDevice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(path, []byte("original"), 0o600))

	require.Error(t, newSettings(printer.KindDevice, path).Print(t.Context(), newTicketJob("")).Err)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "original", string(content))
}

func TestPrint_FileAndQueueReceiveText(t *testing.T) {
	dir := t.TempDir()
	outputPath := filepath.Join(dir, "output")
	fakeLP := fmt.Sprintf("#!/bin/sh\necho \"$@\" >>'%[1]s'; cat >>'%[1]s'\n", outputPath)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lp"), []byte(fakeLP), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))

	for kind, target := range map[printer.Kind]string{printer.KindFile: outputPath, printer.KindQueue: "counter"} {
		actual := newSettings(kind, target).Print(t.Context(), newTicketJob(""))
		require.Equal(t, printer.JobResult{Sent: true}, actual, kind)
	}
	output, err := os.ReadFile(outputPath)
	require.NoError(t, err)
	require.Equal(t, 2, strings.Count(string(output), "¥192.00"), "output:\n%s", output)
	require.Contains(t, string(output), "-o cpi=17 -o lpi=8 -d counter")
}
