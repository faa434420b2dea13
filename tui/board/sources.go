package board

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station/admin"
	"wicket/station/edition"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newSourceList() screen {
	addSource := func() tea.Cmd { return b.openImportForm("") }
	return &list[reportview.SourceRow]{
		board:        b,
		pollInterval: fastPollInterval,
		emptyText:    i18n.Key("There is no timetable yet. Press a to import one."),
		fetch: func(context.Context, listQuery) (tabular.Document, []reportview.SourceRow, error) {
			rows := reportview.ListSourceRows(b.catalog(), b.admin.Today())
			return tabular.NewListDocument(reportview.BuildSourceTable(rows)), rows, nil
		},
		buildItemKeyMap: func(row reportview.SourceRow) tui.KeyMap {
			name := row.SourceName
			return tui.KeyMap{
				tui.Bind("import", func() tea.Cmd { return b.openImportForm(name) }, "enter"),
				tui.Bind("undo", func() tea.Cmd { return b.previewSourceChange(b.admin.PrepareUndo, name) }, "u"),
				tui.Bind("remove", func() tea.Cmd { return b.previewSourceChange(b.admin.PrepareRemoval, name) }, "x"),
			}
		},
		staticKeys: tui.KeyMap{tui.Bind("add a source", addSource, "a")},
	}
}

// openImportForm prompts for the files of an import into the source called sourceName, which may be empty.
func (b *Board) openImportForm(sourceName string) tea.Cmd {
	source := newPrefilledField(i18n.Key("Source"), sourceName)
	source.Placeholder = b.T("the station or carrier")
	file := &tui.Field{Label: i18n.Key("Timetable file"), Placeholder: b.T("GTFS, CSV or xlsx")}
	fares := &tui.Field{Label: i18n.Key("Fares file"), Placeholder: b.T("if the fares are separate")}
	firstDay := &tui.Field{Label: i18n.Key("First day"), Placeholder: b.T("at once"), NormalizeWidth: true}
	seats := &tui.Field{
		Label:          i18n.Key("Seats on a bus"),
		Placeholder:    b.T("if the file has none"),
		NormalizeWidth: true,
	}
	encoding := &tui.Field{Label: i18n.Key("Encoding"), Placeholder: "utf-8", NormalizeWidth: true}
	submit := func([]string) tea.Cmd {
		request := admin.FileImport{
			Path:               tui.ParsePath(file.Value()),
			FaresPath:          tui.ParsePath(fares.Value()),
			SourceName:         source.Value(),
			RequiresSourceName: true,
			From:               firstDay.Value(),
			Encoding:           encoding.Value(),
			Language:           b.Language,
		}
		if err := request.SetSeats(seats.Value()); err != nil {
			b.showError(err)
			return nil
		}
		return b.previewImport(request)
	}
	return b.openForm(b.T("Import the timetable"), submit, source, file, fares, firstDay, seats, encoding)
}

// previewImport shows what request would change, or every reason why its files are rejected.
func (b *Board) previewImport(request admin.FileImport) tea.Cmd {
	prepare := func(ctx context.Context) (*previewScreen, error) {
		prepared, err := b.admin.PrepareFileImport(ctx, request)
		if err != nil && strings.Contains(err.Error(), "\n") {
			return &previewScreen{board: b, lines: strings.Split(b.TranslateError(err), "\n")}, nil
		}
		if err != nil {
			return nil, err
		}
		return b.newPreviewScreen(prepared)
	}
	return b.runAction(prepare, b.openPreview)
}

// previewSourceChange shows what the result of prepare for sourceName would change.
func (b *Board) previewSourceChange(
	prepare func(context.Context, string) (*edition.Edition, error), sourceName string,
) tea.Cmd {
	return b.runAction(func(ctx context.Context) (*previewScreen, error) {
		prepared, err := prepare(ctx, sourceName)
		if err != nil {
			return nil, err
		}
		return b.newPreviewScreen(&admin.PreparedImport{Edition: prepared})
	}, b.openPreview)
}

func (b *Board) openPreview(preview *previewScreen) tea.Cmd { return b.openOverlay(preview) }

// previewScreen is an overlay with the scrollable preview of a change to the timetable.
type previewScreen struct {
	board    *Board
	lines    []string
	preview  reportview.ImportPreview // its Edition is nil if the files were rejected
	fileName string
	// warning and question are formatted once, because applying the edition changes it in the background.
	warning, question string

	scrollOffset, maxScrollOffset int
}

func (b *Board) newPreviewScreen(prepared *admin.PreparedImport) (*previewScreen, error) {
	preview := reportview.ImportPreview{
		Language: b.Language, Previous: b.catalog(), Edition: prepared.Edition, Today: b.admin.Today(),
	}
	lines, err := preview.FormatAll(prepared)
	if err != nil {
		return nil, err
	}
	s := &previewScreen{board: b, lines: lines, preview: preview, fileName: prepared.FileName}
	if s.canApply() {
		s.warning, _ = preview.FormatAffectedDepartures(nil)
		s.question = preview.FormatQuestion()
	}
	return s, nil
}

func (s *previewScreen) canApply() bool {
	return s.preview.Edition != nil && !s.preview.Edition.Unchanged
}

func (s *previewScreen) newLoader() loader { return loader{} }

func (s *previewScreen) buildKeyMap() tui.KeyMap {
	apply := tui.Bind("go ahead", s.applyEdition, "y", "Y").EnabledIf(s.canApply())
	return append(tui.KeyMap{apply}, buildCursorKeyMap(&s.scrollOffset, s.maxScrollOffset+1)...)
}

func (s *previewScreen) applyEdition() tea.Cmd {
	b := s.board
	actor := b.actor()
	prepared := s.preview.Edition
	previewed := prepared.Affected
	apply := func(ctx context.Context) (struct{}, error) {
		return struct{}{}, b.admin.ApplyEdition(ctx, actor, prepared, s.fileName)
	}
	return b.runAction(apply, func(struct{}) tea.Cmd {
		b.overlays = nil
		b.showSuccess(s.preview.FormatResult())
		// ApplyEdition adds the departures that have sold their first tickets since the preview.
		if lines, err := s.preview.FormatAffectedLines(previewed); err == nil && len(lines) > 0 {
			return b.openOverlay(&previewScreen{board: b, lines: lines})
		}
		return b.reloadScreen()
	})
}

func (s *previewScreen) render(width, height int) tui.Lines {
	var body, footer tui.Lines
	for _, line := range s.lines {
		if rendered := tui.StylePlain.Render(line); rendered.Width() <= width {
			body = append(body, rendered)
		} else {
			body = append(body, tui.WrapText(tui.StylePlain, line, width)...)
		}
	}
	if s.canApply() {
		// The list of these departures comes last, and may be out of view.
		if s.warning != "" {
			footer = tui.WrapText(tui.StyleWarning, s.warning, width)
		}
		footer = append(footer, tui.StyleWarning.Render(s.question))
	}
	bodyHeight := max(1, height-len(footer)-1)
	s.maxScrollOffset = max(0, len(body)-bodyHeight)
	s.scrollOffset = min(s.scrollOffset, s.maxScrollOffset)
	var scrollHint tui.Line
	if s.scrollOffset < s.maxScrollOffset {
		scrollHint = tui.StyleDim.Render(s.board.T("↓ %d more lines", s.maxScrollOffset-s.scrollOffset))
	}
	visible := body[s.scrollOffset:min(len(body), s.scrollOffset+bodyHeight)]
	return slices.Concat(visible, tui.Lines{scrollHint}, footer)
}
