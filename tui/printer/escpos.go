package printer

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/unicode/norm"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer/raster"
)

// ESC/POS commands.
const (
	commandInitialize     = "\x1b@" // also clears the stored QR code
	commandSelectChinese  = "\x1c&"
	commandSelectCodePage = "\x1c.\x1bt"         // followed by the page's number
	commandLargeOn        = "\x1bE\x01\x1d!\x01" // bold and double height, so the column count is unchanged
	commandLargeOff       = "\x1bE\x00\x1d!\x00"
	commandAlignCenter    = "\x1ba\x01"
	commandCut            = "\n\x1dVB\x00" // works only at the start of a line
	commandOpenDrawer     = "\x1bp\x00\x19\xfa"

	// commandPrintImage is followed by the 16-bit counts of bytes in a row and of rows, and by the data.
	commandPrintImage = "\x1dv0\x00"

	// commandConfigureQR selects model 2, modules of 6 dots and error correction level M.
	commandConfigureQR = "\x1d(k\x04\x001A2\x00" + "\x1d(k\x03\x001C\x06" + "\x1d(k\x03\x001E1"
	// commandStoreQR is followed by a 16-bit length, qrDataHeader and the data.
	commandStoreQR = "\x1d(k"
	qrDataHeader   = "1P0"
	commandPrintQR = "\x1d(k\x03\x001Q0"
)

// encodeJob returns the ESC/POS data that prints job.
func (s Settings) encodeJob(job Job) []byte {
	var data []byte
	if job.OpenDrawer && s.HasDrawer {
		data = append(data, commandOpenDrawer...)
	}
	for _, document := range job.Documents {
		data = append(data, commandInitialize+s.Charset.buildSelectCommand()...)
		replacer := s.Charset.newSymbolReplacer(document.Currency)
		for _, row := range document.Rows {
			data = s.appendRow(data, row.mapText(replacer.Replace))
		}
		if document.QR != "" {
			data = appendQRCode(data, document.QR)
		}
		data = append(data, commandCut...)
	}
	return data
}

// newSymbolReplacer returns a replacer of each symbol of money that c lacks by the currency's code.
func (c Charset) newSymbolReplacer(money station.Currency) *strings.Replacer {
	var pairs []string
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		symbol, isKnown := currency.GetSymbol(money.Code, currency.NewLocale(string(language)))
		if isKnown && !c.canEncode(symbol) {
			pairs = append(pairs, symbol, money.Code+" ")
		}
	}
	return strings.NewReplacer(pairs...)
}

// appendRow appends row as text if the printer has all its characters, and otherwise as images.
func (s Settings) appendRow(data []byte, row Row) []byte {
	row = row.mapText(station.ReplaceControls).mapText(norm.NFC.String)
	if s.IsTextOnly || s.Charset.canEncode(row.Left+row.Right) {
		for _, line := range (layout{columnCount: s.ColumnCount(), runeWidth: s.Charset.measureRune}).renderLines(row) {
			data = s.appendLine(data, line)
		}
		return data
	}
	imageLayout := layout{columnCount: s.ColumnCount(), runeWidth: raster.MeasureRune, reorder: raster.ReorderVisually}
	for _, line := range imageLayout.renderLines(row.mapText(raster.JoinLetters)) {
		data = appendImage(data, raster.DrawLine(line.Text, s.ColumnCount(), line.Large))
	}
	return data
}

func appendImage(data []byte, bitmap raster.Bitmap) []byte {
	data = append(data, commandPrintImage...)
	data = binary.LittleEndian.AppendUint16(data, uint16(bitmap.BytesPerRow))
	data = binary.LittleEndian.AppendUint16(data, uint16(bitmap.RowCount()))
	// A printer executes a real-time command even inside an image, and one of them opens the drawer.
	// Each starts with DLE, 0x10, so that byte gets a second dot.
	return append(data, bytes.ReplaceAll(bitmap.Data, []byte{0x10}, []byte{0x18})...)
}

func (s Settings) appendLine(data []byte, line Line) []byte {
	if line.Large {
		data = append(data, commandLargeOn...)
	}
	for _, r := range line.Text {
		data = append(data, s.Charset.encodeRune(r)...)
	}
	data = append(data, '\n')
	if line.Large {
		data = append(data, commandLargeOff...)
	}
	return data
}

func appendQRCode(data []byte, content string) []byte {
	data = append(data, commandAlignCenter+commandConfigureQR+commandStoreQR...)
	data = binary.LittleEndian.AppendUint16(data, uint16(len(qrDataHeader)+len(content)))
	return append(data, qrDataHeader+content+commandPrintQR...)
}
