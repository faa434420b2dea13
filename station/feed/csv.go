package feed

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wicket/station"
)

var errRowTooLong = errors.New("row exceeds maxRowBytes")

// newTextDecoder returns a decoder from encodingName to UTF-8. A byte order mark overrides encodingName.
func newTextDecoder(encodingName string) (transform.Transformer, error) {
	if encodingName == "" {
		return unicode.BOMOverride(transform.Nop), nil
	}
	encoding, err := htmlindex.Get(encodingName)
	if err != nil {
		return nil, station.Errorf(station.CodeInvalid,
			"%q is not an encoding; use a name such as gbk, big5, shift_jis or windows-1252", encodingName)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

// rowLimiter limits the bytes that are read for one row, so that a file without line endings cannot exhaust
// memory. It also converts all line endings to LF, because Excel's Macintosh CSV format uses a single CR.
type rowLimiter struct {
	source         io.Reader
	remainingBytes int // the caller resets it before each row
	isAfterCR      bool
}

// Read implements io.Reader. It returns errRowTooLong if remainingBytes is exhausted.
func (l *rowLimiter) Read(buffer []byte) (int, error) {
	if l.remainingBytes <= 0 {
		return 0, errRowTooLong
	}
	byteCount, err := l.source.Read(buffer)
	l.remainingBytes -= byteCount
	output := buffer[:0]
	for _, b := range buffer[:byteCount] {
		switch {
		case b == '\r':
			output = append(output, '\n')
		case b != '\n' || !l.isAfterCR:
			output = append(output, b)
		}
		l.isAfterCR = b == '\r'
	}
	return len(output), err
}

// newCSVReader returns a lenient reader, which accepts stray quotation marks and rows of different lengths.
func newCSVReader(source io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(source)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// scanCSVRows yields the line number and the trimmed cells of each non-empty row of source. It reuses the slice.
// On invalid text, or after maxRowCount rows, it records an error and stops.
func (p *parser) scanCSVRows(
	fileName string, source io.Reader, separator rune, maxRowCount int,
) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		decoder, _ := newTextDecoder(p.Encoding) // Read has validated p.Encoding.
		limiter := &rowLimiter{source: transform.NewReader(source, decoder)}
		var rawText bytes.Buffer
		reader := newCSVReader(io.TeeReader(limiter, &rawText), separator)
		position := sourcePosition{file: fileName}
		maxCellCount := 0
		for rowCount := 0; !p.hasMaxErrors(); rowCount++ {
			limiter.remainingBytes = maxRowBytes
			rowOffset := reader.InputOffset()
			cells, err := reader.Read()
			if err != nil {
				p.reportReadError(sourcePosition{file: fileName, row: position.row + 1}, err)
				return
			}
			position.row, _ = reader.FieldPos(0)
			if !p.checkProgress(position, rowCount, maxRowCount) || !p.checkCells(position, cells, separator) {
				return
			}
			rawRow := rawText.Next(int(reader.InputOffset() - rowOffset))
			if hasMergedCells(rawRow, cells, separator, maxCellCount) {
				p.fail(position,
					`a stray quotation mark joins two cells; remove it, or write it twice ("") inside a quoted cell`)
				return
			}
			maxCellCount = max(maxCellCount, len(cells))
			trimCells(cells)
			if !isEmptyRow(cells) && !yield(position.row, cells) {
				return
			}
		}
	}
}

// hasMergedCells reports whether malformed quoting in rawRow made a cell include a line ending or, in a row of
// fewer than maxCellCount cells, a separator.
func hasMergedCells(rawRow []byte, cells []string, separator rune, maxCellCount int) bool {
	isShort := len(cells) < maxCellCount
	for _, text := range cells {
		if !strings.Contains(text, "\n") && (!isShort || !strings.ContainsRune(text, separator)) {
			continue
		}
		var isWellFormed bool
		_, rawRow, isWellFormed = bytes.Cut(rawRow, []byte(`"`+strings.ReplaceAll(text, `"`, `""`)+`"`))
		if !isWellFormed {
			return true
		}
	}
	return false
}

// reportReadError records err, unless it is io.EOF.
func (p *parser) reportReadError(position sourcePosition, err error) {
	switch {
	case errors.Is(err, errRowTooLong):
		p.fail(position, "the row is longer than the limit of %d MiB; look for a quotation mark that is not closed",
			maxRowBytes/mebibyte)
	case !errors.Is(err, io.EOF):
		p.fail(position, "the file cannot be read from here (%v); download or save it again", err)
	}
}

// checkCells reports whether cells were decoded correctly and have no unclosed quotation mark.
// Otherwise it records an error.
func (p *parser) checkCells(position sourcePosition, cells []string, separator rune) bool {
	// A stray quotation mark is accepted, unless it makes one cell include the following rows.
	// Such a cell has a line ending and at least as many separators as a row.
	minSeparatorCount := max(2, len(cells)-1)
	for _, text := range cells {
		isInvalidText := !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0
		switch {
		case p.Encoding == "" && isInvalidText:
			p.fail(sourcePosition{file: position.file},
				"line %d is not UTF-8 text; name its encoding, such as --encoding gbk, or save it as UTF-8",
				position.row)
			return false
		case p.Encoding != "" && (isInvalidText || strings.ContainsRune(text, utf8.RuneError)):
			p.fail(sourcePosition{file: position.file},
				"line %d is not %s text; give another --encoding, or save it as UTF-8", position.row, p.Encoding)
			return false
		case strings.IndexByte(text, '\n') >= 0 && strings.Count(text, string(separator)) >= minSeparatorCount:
			p.fail(position, "a quotation mark is not closed; close it or remove it")
			return false
		}
	}
	return true
}
