package admin

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"

	"wicket/station"
	"wicket/station/edition"
	"wicket/station/feed"
	"wicket/station/i18n"
	"wicket/station/timetable"
)

// FileImport names the files of an import, and how to read them. Its texts are as a user typed them.
type FileImport struct {
	// Path is the timetable. It may be empty if FaresPath is not.
	Path string
	// FaresPath is a fare table for the timetable, or empty.
	FaresPath string
	// HasMinorUnitFares says that the amounts in fare tables count cents or pence.
	HasMinorUnitFares bool
	// SourceName is empty for the default source.
	SourceName string
	// RequiresSourceName rejects an empty SourceName if the group has a timetable, which the import could replace.
	RequiresSourceName bool
	// From is the first service date, or empty for at once.
	From string
	// Seats is for trips that have no seat count in the file. If it is nil, the source's last value applies.
	Seats    *timetable.BusSize
	Encoding string
	// SellsAllModes keeps a GTFS feed's trains, trams and ferries.
	SellsAllModes bool
	// AllowsLateStart accepts a timetable that takes the source's buses off sale until it begins.
	AllowsLateStart bool

	Language   i18n.Language
	OnProgress func(fileName string, rowCount int)
}

// PreparedImport is the result of [Service.PrepareFileImport]. Its texts are translated.
type PreparedImport struct {
	*edition.Edition
	FileName string
	// Layouts say how each file or sheet was read.
	Layouts  []string
	Warnings []string
}

// PrepareFileImport reads the files of request, and works out what they would change. It changes nothing.
func (s *Service) PrepareFileImport(ctx context.Context, request FileImport) (*PreparedImport, error) {
	target, err := request.parseTarget()
	if err != nil {
		return nil, err
	}
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return nil, station.ToUserError(err)
	}
	snapshot := s.Catalog()
	if request.RequiresSourceName && request.SourceName == "" && len(snapshot.Sources.ListActive()) > 0 {
		return nil, station.Errorf(station.CodeInvalid, "name the source; an import replaces the source of that name")
	}
	replaced := snapshot.Sources.Get(target.SourceName).GetTimetable(max(s.Today(), target.From))
	parsed, err := feed.Read(ctx, cmp.Or(request.Path, request.FaresPath), feed.Options{
		Currency:          snapshot.Group.Currency,
		Seats:             cmp.Or(request.Seats, replaced.UsualSeats),
		Encoding:          request.Encoding,
		FaresPath:         request.FaresPath,
		HasMinorUnitFares: request.HasMinorUnitFares,
		SellsAllModes:     request.SellsAllModes,
		CurrentTimetable:  snapshot.Timetable,
		ReplacedTimetable: replaced,
		Language:          request.Language,
		OnProgress:        request.OnProgress,
	})
	if err != nil {
		return nil, err
	}
	target.Timetable = parsed.Timetable
	prepared, err := s.PrepareImport(ctx, target)
	if err != nil {
		return nil, err
	}
	if prepared.Summary.StartsLater && !request.AllowsLateStart {
		first := prepared.Summary.First.String()
		return nil, station.Errorf(station.CodeInvalid,
			"this timetable begins on %s and would take the buses before then off sale; nothing changed. "+
				"Import it from that date (--from %s), or add --early", first, first)
	}
	return &PreparedImport{
		Edition: prepared, FileName: target.FileName, Layouts: parsed.Layouts, Warnings: parsed.Warnings,
	}, nil
}

// parseTarget validates the request, and returns the import that it describes without a timetable.
func (r FileImport) parseTarget() (target edition.Import, err error) {
	if r.Path == "" && r.FaresPath == "" {
		return target, station.Errorf(station.CodeInvalid,
			"name the file to import; `wicket import --template timetable.xlsx` writes an example")
	}
	if r.Seats != nil && (r.Seats.Seats < 0 || r.Seats.Seats > station.MaxSeats) {
		return target, newSeatCountError()
	}
	target.FileName = station.ReplaceControls(filepath.Base(cmp.Or(r.Path, r.FaresPath)))
	target.SourceName, err = timetable.ParseSourceName(r.SourceName)
	if err != nil || r.From == "" {
		return target, err
	}
	target.From, err = station.ParseDate(r.From)
	return target, err
}

// SetSeats sets r.Seats from text that a user typed. Empty text leaves it unchanged.
func (r *FileImport) SetSeats(text string) error {
	if text == "" {
		return nil
	}
	seatCount, err := strconv.Atoi(text)
	if err != nil {
		return newSeatCountError()
	}
	r.Seats = &timetable.BusSize{Seats: seatCount}
	return nil
}

func newSeatCountError() error {
	return station.Errorf(station.CodeInvalid,
		"a bus has from 1 to %d seats, or 0 if they are not reserved", station.MaxSeats)
}
