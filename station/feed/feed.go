// Package feed imports timetables from GTFS feeds, CSV files and xlsx workbooks, and exports them as spreadsheets.
//
// The gtfs files parse a GTFS feed. csv.go and the workbook files yield a spreadsheet's rows. The sheet files parse
// those of a list, which has a header. Any other sheet is held as a grid, in which the faretable files find fare
// triangles and matrices, and the matrix files find stops and trips.
// All parsers record their errors and warnings in diagnostics, so
// that one import reports several problems.
package feed

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/timetable"
)

const mebibyte = 1 << 20

// The input limits, which docs/timetables.md documents.
const (
	maxFeedBytes     = 1024 * mebibyte
	maxWorkbookBytes = 64 * mebibyte
	maxRowBytes      = 1 * mebibyte
	maxStopTimes     = 5_000_000 // rows of stop_times.txt or calendar_dates.txt
	maxRows          = 1_000_000 // rows of any other file
	maxRuns          = 2_000_000 // runs that frequencies.txt generates
	maxVisits        = 1000      // stops of one trip
	maxTripDays      = 5         // exclusive limit of a time, in days from the start of its service date
)

// The first bytes of the binary file formats.
const (
	signatureLength = 4
	zipSignature    = "PK\x03\x04"
	oleSignature    = "\xd0\xcf\x11\xe0" // an .xls workbook, or an encrypted .xlsx workbook
)

// progressInterval is the number of rows between two calls of Options.OnProgress.
const progressInterval = 100_000

// Options are the parameters of [Read] that a file does not specify.
type Options struct {
	// Currency is the group's currency, in which fares are parsed.
	Currency station.Currency
	// Seats is the default for trips that have no seat count in the file. If it is nil, such a file is rejected.
	Seats *timetable.BusSize
	// Encoding names the encoding of text without a byte order mark. Empty means UTF-8.
	Encoding string
	// CurrentTimetable is the timetable in use, or nil. A spreadsheet's stops keep their codes and stations from it.
	CurrentTimetable *timetable.Timetable
	// ReplacedTimetable is the edition that the import replaces, or nil. A file that has only fares is applied to
	// it, and a spreadsheet that has none keeps its fare table.
	ReplacedTimetable *timetable.Timetable
	// FaresPath is a CSV file or workbook of fare tables, or empty. Its fares take precedence over the timetable's.
	FaresPath string
	// HasMinorUnitFares says that a fare table's amounts count minor units, such as pence.
	HasMinorUnitFares bool
	// SellsAllModes keeps the routes of a GTFS feed that are not buses.
	SellsAllModes bool
	// Language is the language of errors and warnings.
	Language i18n.Language
	// OnProgress, if not nil, is called periodically with the number of rows that have been read from a long file.
	OnProgress func(file string, rowCount int)
}

// Result is the output of [Read].
type Result struct {
	// Timetable is not indexed yet.
	Timetable *timetable.Timetable
	// Layouts say how each file or sheet was read. They and Warnings are translated into Options.Language.
	Layouts, Warnings []string
}

// parser holds the state that the parsers of all formats share.
type parser struct {
	Options
	diagnostics
	ctx       context.Context
	timetable *timetable.Timetable

	readsOnlyFares bool // the current file is Options.FaresPath
	tableFares     tableFares
	layouts        []layoutUse
	notes          []string // translated; they follow the layouts in Result.Layouts
}

func newParser(ctx context.Context, options Options) *parser {
	return &parser{
		Options:     options,
		diagnostics: diagnostics{language: options.Language},
		ctx:         ctx,
		timetable:   &timetable.Timetable{UsualSeats: options.Seats},
		tableFares:  tableFares{indexes: map[tableFareKey]int{}},
	}
}

// Read parses the GTFS zip file or directory, CSV file or xlsx workbook at path, and then Options.FaresPath.
// If the two are equal, it is a file of fares. If the input is invalid, the error lists the problems.
func Read(ctx context.Context, path string, options Options) (*Result, error) {
	if _, err := newTextDecoder(options.Encoding); err != nil {
		return nil, err
	}
	p := newParser(ctx, options)
	fileName := filepath.Base(path)
	if path == options.FaresPath {
		p.adoptReplacedTimetable(fileName)
	} else if err := p.readPath(path); err != nil {
		return nil, err
	}
	if options.FaresPath == "" {
		p.keepReplacedTable()
	} else if !p.hasErrors() && len(p.timetable.Trips) > 0 {
		p.readsOnlyFares = true
		if err := p.readPath(options.FaresPath); err != nil {
			return nil, err
		}
	}
	return p.buildResult(fileName)
}

// readPath parses the file or directory at path. It returns an error only if that cannot be opened.
func (p *parser) readPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return station.Errorf(station.CodeInvalid,
			"cannot read %s (%v); check the file's name", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("read timetable: %w", err)
	}
	fileName := filepath.Base(path)
	switch {
	case !info.IsDir():
		p.readFile(fileName, io.NewSectionReader(file, 0, info.Size()))
	case p.readsOnlyFares:
		p.reportMissingFareTable(fileName)
	default:
		p.readGTFS(fileName, os.DirFS(path))
	}
	return nil
}

func (p *parser) reportMissingFareTable(fileName string) {
	p.fail(sourcePosition{file: fileName}, "it has no fare table; write a triangle with the stops on its diagonal, "+
		"a matrix with the stops above and beside it, or the columns from, to and fare")
}

// readFile detects the format of file from its content, because the extension of fileName is often wrong.
func (p *parser) readFile(fileName string, file *io.SectionReader) {
	position := sourcePosition{file: fileName}
	signature := make([]byte, signatureLength)
	_, _ = file.ReadAt(signature, 0) // A shorter file matches no signature.
	switch {
	case string(signature) == zipSignature || strings.EqualFold(filepath.Ext(fileName), ".zip"):
		p.readZip(fileName, file)
	case string(signature) == oleSignature:
		p.fail(position, "this is an old .xls workbook, or has a password; save it as .xlsx without one")
	case file.Size() > maxFeedBytes:
		p.fail(position, "it is larger than the limit of %d MiB; use GTFS for a timetable this large",
			maxFeedBytes/mebibyte)
	default:
		p.readCSV(fileName, file)
	}
}

// readZip parses an xlsx workbook or a zipped GTFS feed.
func (p *parser) readZip(fileName string, file *io.SectionReader) {
	position := sourcePosition{file: fileName}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No member is extracted to disk.
		p.fail(position, "it is not a whole zip file (%v); download or save it again", err)
		return
	}
	_, err = fs.Stat(archive, "xl/workbook.xml")
	isWorkbook := err == nil
	maxBytes := uint64(maxFeedBytes)
	if isWorkbook {
		maxBytes = maxWorkbookBytes
	}
	switch {
	case exceedsUncompressedSize(archive, maxBytes):
		p.fail(position, "it unpacks to more than the limit of %d MiB; leave out what Wicket does not need",
			maxBytes/mebibyte)
	case isWorkbook:
		p.readWorkbook(fileName, file, archive)
	case p.readsOnlyFares:
		p.reportMissingFareTable(fileName)
	default:
		p.readGTFS(fileName, archive)
	}
}

// exceedsUncompressedSize reports whether the declared sizes of the members of archive total more than maxBytes.
// The zip reader stops at a member's declared size, so an incorrect size cannot bypass the limit.
func exceedsUncompressedSize(archive *zip.Reader, maxBytes uint64) bool {
	remainingBytes := maxBytes
	for _, member := range archive.File {
		if member.UncompressedSize64 > remainingBytes {
			return true
		}
		remainingBytes -= member.UncompressedSize64
	}
	return false
}

// buildResult returns the parsed timetable, or one error that lists all recorded errors.
func (p *parser) buildResult(fileName string) (*Result, error) {
	if !p.hasErrors() && len(p.timetable.Trips) == 0 {
		p.fail(sourcePosition{file: fileName},
			"it has no trips, so nothing could be sold; check that it is the right file")
		p.errorMessages = append(p.errorMessages, p.formatWarnings()...) // They may explain why there are no trips.
	}
	if p.hasErrors() {
		return nil, station.Errorf(station.CodeInvalid,
			"%s was not imported, and nothing changed:\n  %s", fileName, p.formatErrors())
	}
	return &Result{Timetable: p.timetable, Layouts: p.formatLayouts(), Warnings: p.formatWarnings()}, nil
}

// checkProgress is called for each row of a file. It calls OnProgress periodically, and reports whether
// parsing may continue. It records an error if rowCount exceeds maxRowCount or the context is canceled.
func (p *parser) checkProgress(position sourcePosition, rowCount, maxRowCount int) bool {
	if rowCount > maxRowCount {
		p.fail(position, "the file has more than the limit of %d rows; leave out the routes that you do not sell",
			maxRowCount)
		return false
	}
	if p.ctx.Err() != nil {
		p.failOnce(position, "the import was interrupted")
		return false
	}
	if rowCount > 0 && rowCount%progressInterval == 0 && p.OnProgress != nil {
		p.OnProgress(position.file, rowCount)
	}
	return true
}

// requireDefaultSeatCount returns the seat count of Options.Seats. If that is nil, it records an error at position.
func (p *parser) requireDefaultSeatCount(position sourcePosition) int {
	if p.Seats == nil {
		p.failOnce(position,
			"the number of seats is not given; add --seats 45, or --seats 0 for buses without reserved seats")
		return 0
	}
	return p.Seats.Seats
}

// rejectCurrency records an error for fares in currencyName, which is not Options.Currency.
func (p *parser) rejectCurrency(position sourcePosition, currencyName string) {
	p.failOnce(position,
		"the fares are in %s but this group sells in %s; convert them, or set up a group with that currency",
		currencyName, p.Currency.Code)
}
