// Package printertest provides a fake ESC/POS printer on loopback.
package printertest

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/tui/printer"
	"wicket/tui/printer/raster"
)

const (
	waitTimeout  = 30 * time.Second
	pollInterval = 2 * time.Millisecond
)

// PaperState is the printer's reply to a paper status query.
type PaperState byte

// The states of the paper roll.
const (
	PaperLoaded PaperState = 0x12
	PaperLow    PaperState = 0x1e
	PaperOut    PaperState = 0x7e
)

// Printout is what was printed between two cuts.
type Printout struct {
	Text, QR string
	Images   []Image
}

// ImageLine stands for each of Printout.Images in Printout.Text.
const ImageLine = "[image]"

// Image is a printed image.
type Image = raster.Bitmap

// Printer interprets ESC/POS, and fails the test on an unknown command. It is safe for concurrent use.
type Printer struct {
	t        testing.TB
	listener net.Listener

	mu                     sync.Mutex
	paperState             PaperState
	paperStateAfterStall   PaperState // zero unless the next job stalls
	ignoresAllQueries      bool
	ignoresBufferedQueries bool
	encodedText            []byte
	printouts              []Printout
	drawerOpenCount        int
}

// Start runs a printer until the test ends.
func Start(t testing.TB) *Printer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Printer{t: t, listener: listener, paperState: PaperLoaded}
	t.Cleanup(p.RefuseConnections)
	go p.acceptConnections()
	return p
}

// acceptConnections serves one connection at a time, until the listener is closed.
func (p *Printer) acceptConnections() {
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.Serve(conn)
		_ = conn.Close()
	}
}

// Settings returns the settings of a terminal that uses p.
func (p *Printer) Settings() printer.Settings {
	settings := printer.DefaultSettings()
	settings.Kind = printer.KindTCP
	settings.Target = p.listener.Addr().String()
	settings.HasDrawer = true
	return settings
}

// SaveSettings makes p the printer of dataDir, and returns p.
func (p *Printer) SaveSettings(dataDir string) *Printer {
	settings := p.Settings()
	require.NoError(p.t, settings.Save(dataDir))
	return p
}

// RefuseConnections closes the listener.
func (p *Printer) RefuseConnections() { _ = p.listener.Close() }

// SetPaperState sets the state that p reports. With PaperOut it still accepts data.
func (p *Printer) SetPaperState(state PaperState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.paperState = state
}

// IgnoreStatusQueries makes p ignore both DLE EOT and GS r.
func (p *Printer) IgnoreStatusQueries() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ignoresAllQueries = true
}

// IgnoreBufferedQueries makes p reply to DLE EOT and ignore GS r.
func (p *Printer) IgnoreBufferedQueries() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ignoresBufferedQueries = true
}

// StallNextJob makes p stop before the next cut, and process only real-time queries on that connection.
// The first paper status after the stall is unchanged, as if the job were still buffered. Later ones report state.
func (p *Printer) StallNextJob(state PaperState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.paperStateAfterStall = state
}

// ReceivedBytes returns the text of all printouts in the printer's encoding, without commands.
func (p *Printer) ReceivedBytes() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Clone(p.encodedText)
}

// DrawerOpenCount returns how often the cash drawer was opened.
func (p *Printer) DrawerOpenCount() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.drawerOpenCount
}

// WaitForPrintouts waits until there are at least count printouts, and returns all of them.
// It fails the test after waitTimeout.
func (p *Printer) WaitForPrintouts(count int) []Printout {
	p.t.Helper()
	deadline := time.Now().Add(waitTimeout)
	printouts := p.getPrintouts()
	for len(printouts) < count && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
		printouts = p.getPrintouts()
	}
	require.GreaterOrEqual(p.t, len(printouts), count, "printouts after %v: %v", waitTimeout, printouts)
	return printouts
}

func (p *Printer) getPrintouts() []Printout {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printouts
}
