package setup

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/timetable"
	"wicket/tui"
	"wicket/tui/reportview"
)

// The options of the page that reviews an import.
const (
	reviewAccept = iota
	reviewAcceptAndAdd
	reviewReject
)

// PromptTimetable imports the group's first sources through service, each after its preview.
func (w Wizard) PromptTimetable(ctx context.Context, service *admin.Service, actor station.Actor) error {
	var examplePath string
	var exampleErr error
	for {
		prepared, err := w.promptImport(ctx, service, examplePath, exampleErr)
		if errors.Is(err, errExampleRequested) {
			examplePath, exampleErr = w.writeExample()
			continue
		}
		if err != nil {
			return err
		}
		examplePath = ""
		exampleErr = nil
		option, err := w.reviewImport(ctx, service, actor, prepared)
		if err != nil || option == reviewAccept {
			return err
		}
	}
}

// promptImport asks for the files of one source, and reads them. examplePath and exampleErr are the result of
// writeExample, if the user has asked for it.
func (w Wizard) promptImport(
	ctx context.Context, service *admin.Service, examplePath string, exampleErr error,
) (prepared *admin.PreparedImport, err error) {
	p := w.newPage(w.T("Import the timetable"), w.T("If you have no file yet, Ctrl+N writes a workbook to fill in."))
	p.extraKeys = tui.KeyMap{
		tui.Bind("new workbook", func() tea.Cmd { return p.finish(errExampleRequested) }, "ctrl+n"),
	}
	p.submitErr = exampleErr
	if examplePath != "" {
		p.intro = w.T(
			"Open %s in a spreadsheet, put your trips in place of the examples, and save it. Then go on here.",
			examplePath,
		)
	}
	file := p.addField(i18n.Key("Timetable file"), "", examplePath)
	file.Placeholder = w.T("GTFS, CSV or xlsx")
	file.NormalizeWidth = false
	fares := p.addField(i18n.Key("Fares file"), "", "")
	fares.Placeholder = w.T("if the fares are separate")
	fares.NormalizeWidth = false
	source := p.addField(i18n.Key("Source"), "", "")
	source.Placeholder = w.T("the station or carrier")
	isFirstSource := len(service.Catalog().Sources.ListActive()) == 0
	if isFirstSource {
		source.SetValue(timetable.DefaultSourceName)
	}
	seats := p.addField(i18n.Key("Seats on a bus"), w.T("For trips whose seats the file does not give."), "45")
	p.submit = func(ctx context.Context) (err error) {
		request := admin.FileImport{
			Path:               tui.ParsePath(file.Value()),
			FaresPath:          tui.ParsePath(fares.Value()),
			SourceName:         source.Value(),
			RequiresSourceName: true,
			Language:           w.Language,
		}
		if request.Path == "" {
			return station.Errorf(station.CodeInvalid, "type the file's path, or drag the file into this window")
		}
		if err := request.SetSeats(seats.Value()); err != nil {
			return err
		}
		prepared, err = service.PrepareFileImport(ctx, request)
		return err
	}
	err = p.run(ctx)
	return prepared, err
}

// reviewImport shows the preview of prepared, applies it unless it is rejected, and returns the chosen option.
func (w Wizard) reviewImport(
	ctx context.Context, service *admin.Service, actor station.Actor, prepared *admin.PreparedImport,
) (option int, err error) {
	preview := reportview.ImportPreview{
		Language: w.Language, Previous: service.Catalog(), Edition: prepared.Edition, Today: service.Today(),
	}
	p := w.newPage(w.T("Import the timetable"), preview.FormatQuestion())
	p.details, err = preview.FormatAll(prepared)
	if err != nil {
		return 0, err
	}
	p.listOptions = func(string) []string {
		return []string{
			reviewAccept:       w.T("Use it"),
			reviewAcceptAndAdd: w.T("Use it, and add another station's or carrier's"),
			reviewReject:       w.T("Choose another file"),
		}
	}
	p.submit = func(ctx context.Context) error {
		if p.selectedIndex == reviewReject {
			return nil
		}
		return service.ApplyEdition(ctx, actor, prepared.Edition, prepared.FileName)
	}
	err = p.run(ctx)
	return p.selectedIndex, err
}
