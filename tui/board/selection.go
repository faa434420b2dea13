package board

import (
	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

// noSelection is the selected index of a table that has no cursor.
const noSelection = -1

// clampIndex returns the index of a list of rowCount rows that is nearest to index, or 0 if the list is empty.
func clampIndex(index, rowCount int) int { return tui.MoveSelection(index, 0, rowCount) }

// buildCursorKeyMap returns the bindings that move *selectedIndex within a list of rowCount rows.
func buildCursorKeyMap(selectedIndex *int, rowCount int) tui.KeyMap {
	newMoveHandler := func(delta int) func() tea.Cmd {
		return func() tea.Cmd {
			*selectedIndex = tui.MoveSelection(*selectedIndex, delta, rowCount)
			return nil
		}
	}
	return tui.KeyMap{
		tui.Bind("up", newMoveHandler(-1), "up").Hidden(),
		tui.Bind("down", newMoveHandler(1), "down").Hidden(),
		tui.Bind("first row", newMoveHandler(-rowCount), "home").Hidden(),
		tui.Bind("last row", newMoveHandler(rowCount), "end").Hidden(),
	}
}

// buildSearchKeyMap returns the bindings that set and clear *searchText. The hint is untranslated.
func (b *Board) buildSearchKeyMap(hint string, searchText *string) tui.KeyMap {
	submit := func(values []string) tea.Cmd {
		*searchText = values[0]
		return b.closeOverlay()
	}
	openSearchForm := func() tea.Cmd {
		return b.openForm(b.T("Search"), submit, &tui.Field{Label: searchLabel, Placeholder: b.Translate(hint)})
	}
	clearSearch := func() tea.Cmd {
		*searchText = ""
		return b.reloadScreen()
	}
	return tui.KeyMap{
		tui.Bind("search", openSearchForm, "/"),
		tui.Bind("end search", clearSearch, "esc").EnabledIf(*searchText != ""),
	}
}

func renderSearchText(searchText string) tui.Line {
	if searchText == "" {
		return nil
	}
	return tui.StyleAccent.Render("/ " + searchText)
}
