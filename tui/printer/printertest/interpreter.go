package printertest

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// The ESC/POS commands that have an effect on the fake.
const (
	commandRealTimeQuery  = "\x10\x04" // DLE EOT
	commandBufferedQuery  = "\x1dr"    // GS r
	commandOpenDrawer     = "\x1bp"    // ESC p
	commandCut            = "\x1dV"    // GS V
	commandPrintImage     = "\x1dv"    // GS v, followed by "0", a mode, and the 16-bit counts of row bytes and rows
	commandSelectCodePage = "\x1bt"    // ESC t
	commandSelectChinese  = "\x1c&"    // FS &
	commandFunction       = "\x1d("    // GS (, whose arguments are a letter and the 16-bit length of its data
)

const (
	paperStatusQuery = 4     // the argument of DLE EOT
	onlineStatus     = 0x12  // the reply to any other DLE EOT
	qrDataHeader     = "1P0" // the start of the GS ( data that stores a QR code
)

// argumentByteCounts has the number of bytes that follow each known two-byte command.
var argumentByteCounts = map[string]int{
	commandRealTimeQuery:  1,
	commandBufferedQuery:  1,
	commandOpenDrawer:     3,
	commandCut:            2,
	commandFunction:       3,
	commandPrintImage:     6,
	commandSelectCodePage: 1,
	commandSelectChinese:  0,
	"\x1b@":               0, // initialize
	"\x1bE":               1, // bold
	"\x1ba":               1, // alignment
	"\x1c.":               0, // Chinese mode off
	"\x1d!":               1, // character size
}

// encodingsByCodePage has the code pages that the fake has fonts for.
var encodingsByCodePage = map[byte]encoding.Encoding{
	0: charmap.CodePage437, 16: charmap.Windows1252, 17: charmap.CodePage866, 18: charmap.CodePage852,
}

// interpreter is the state of one connection.
type interpreter struct {
	printer *Printer
	reader  *bufio.Reader
	writer  io.Writer

	// These are the contents of the current printout.
	encodedText []byte
	qr          string
	images      []Image
	encoding    encoding.Encoding

	paperStateAfterStall PaperState // zero until the connection stalls
}

// Serve interprets the data from conn, a connection or the printer's side of a device, until a read fails.
func (p *Printer) Serve(conn io.ReadWriter) {
	i := &interpreter{printer: p, reader: bufio.NewReader(conn), writer: conn}
	for {
		next, err := i.reader.ReadByte()
		if err != nil {
			return
		}
		if next >= ' ' || next == '\n' {
			i.encodedText = append(i.encodedText, next)
			continue
		}
		i.executeCommand(string(next) + string(i.readBytes(1)))
	}
}

func (i *interpreter) readBytes(count int) []byte {
	data := make([]byte, count)
	_, _ = io.ReadFull(i.reader, data) // Serve gets the same error from its next read.
	return data
}

func (i *interpreter) isStalled() bool { return i.paperStateAfterStall != 0 }

func (i *interpreter) executeCommand(command string) {
	byteCount, isKnown := argumentByteCounts[command]
	if !assert.True(i.printer.t, isKnown, "the printer received the unknown command %q", command) {
		return
	}
	arguments := i.readBytes(byteCount)
	if command == commandCut && !i.isStalled() {
		i.paperStateAfterStall = i.printer.takePendingStall()
	}
	if i.isStalled() && command != commandRealTimeQuery {
		return
	}
	switch command {
	case commandRealTimeQuery:
		i.printer.replyToRealTimeQuery(i.writer, arguments[0])
		if i.isStalled() {
			i.printer.SetPaperState(i.paperStateAfterStall)
		}
	case commandBufferedQuery:
		i.printer.replyToBufferedQuery(i.writer)
	case commandOpenDrawer:
		i.printer.openDrawer()
	case commandFunction:
		data := i.readBytes(int(binary.LittleEndian.Uint16(arguments[1:])))
		if content, isQR := strings.CutPrefix(string(data), qrDataHeader); isQR {
			i.qr = content
		}
	case commandSelectChinese:
		i.encoding = simplifiedchinese.GBK
	case commandSelectCodePage:
		i.encoding = encodingsByCodePage[arguments[0]]
	case commandPrintImage:
		i.readImage(arguments)
	case commandCut:
		text, _ := i.encoding.NewDecoder().Bytes(i.encodedText) // Invalid bytes become U+FFFD.
		i.printer.addPrintout(i.encodedText, Printout{Text: string(text), QR: i.qr, Images: i.images})
		i.images = nil
		i.encodedText = nil
		i.qr = ""
	}
}

func (i *interpreter) readImage(arguments []byte) {
	bytesPerRow := int(binary.LittleEndian.Uint16(arguments[2:]))
	data := i.readBytes(bytesPerRow * int(binary.LittleEndian.Uint16(arguments[4:])))
	assert.NotContains(i.printer.t, string(data), commandRealTimeQuery[:1], "an image has the start of a command")
	i.images = append(i.images, Image{BytesPerRow: bytesPerRow, Data: data})
	i.encodedText = append(i.encodedText, ImageLine+"\n"...)
}

// takePendingStall returns and clears the argument of StallNextJob.
func (p *Printer) takePendingStall() PaperState {
	p.mu.Lock()
	defer p.mu.Unlock()
	state := p.paperStateAfterStall
	p.paperStateAfterStall = 0
	return state
}

func (p *Printer) replyToRealTimeQuery(writer io.Writer, query byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ignoresAllQueries {
		return
	}
	reply := byte(onlineStatus)
	if query == paperStatusQuery {
		reply = byte(p.paperState)
	}
	_, _ = writer.Write([]byte{reply})
}

func (p *Printer) replyToBufferedQuery(writer io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ignoresAllQueries && !p.ignoresBufferedQueries && p.paperState != PaperOut {
		_, _ = writer.Write([]byte{0})
	}
}

func (p *Printer) openDrawer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drawerOpenCount++
}

func (p *Printer) addPrintout(encodedText []byte, printout Printout) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.encodedText = append(p.encodedText, encodedText...)
	p.printouts = append(p.printouts, printout)
}
