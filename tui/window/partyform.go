package window

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// partyForm has a count for each fare type and each optional extra. A field's placeholder is its count until one
// is typed.
type partyForm struct {
	tui.Form
	w     *Window
	items []partyItem // one for each field: the fare types, and then the extras
	// isConfirmed means that the placeholders are a confirmed party, and not the defaults.
	isConfirmed bool
}

// partyItem is a fare type or an extra.
type partyItem struct {
	fareType station.FareType
	extra    station.ExtraID
	key      string // the letter that adds one; empty for a built-in fare type
}

// listPartyItems returns the items of a partyForm for fareTypes. Each gets the first letter of its ID that is free.
func (w *Window) listPartyItems(fareTypes []station.FareTypeDefinition) []partyItem {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	freeLetters := alphabet
	takeLetter := func(id string) string {
		candidates := id + alphabet
		index := strings.IndexAny(candidates, freeLetters)
		if index < 0 {
			return ""
		}
		letter := candidates[index : index+1]
		freeLetters = strings.Replace(freeLetters, letter, "", 1)
		return letter
	}
	var items []partyItem
	for _, fareType := range fareTypes {
		item := partyItem{fareType: fareType.ID}
		if !fareType.ID.IsBuiltIn() {
			item.key = takeLetter(string(fareType.ID))
		}
		items = append(items, item)
	}
	for _, extra := range w.catalog().Prices.ListOptionalExtras() {
		items = append(items, partyItem{extra: extra.ID, key: takeLetter(string(extra.ID))})
	}
	return items
}

// newPartyForm returns the form of items, whose default is one full fare.
func (w *Window) newPartyForm(items []partyItem) *partyForm {
	f := &partyForm{w: w, items: items}
	for range items {
		f.Fields = append(f.Fields, &tui.Field{Placeholder: "0", DigitsOnly: true})
	}
	f.updateDefault()
	return f
}

// syncWithCatalog rebuilds the form with its counts if a supervisor has changed the fare types or the extras.
func (f *partyForm) syncWithCatalog() {
	items := f.w.listPartyItems(f.w.catalog().Prices.FareTypes)
	if slices.Equal(items, f.items) {
		return
	}
	previous := *f
	*f = *f.w.newPartyForm(items)
	if previous.hasExplicitCounts() {
		f.setParty(previous.readParty())
	}
}

// readCount counts a field that is not a small number as too many.
func (f *partyForm) readCount(index int) int {
	field := f.Fields[index]
	count, err := strconv.ParseUint(cmp.Or(field.Value(), field.Placeholder), 10, 16)
	if err != nil {
		return station.MaxExtraCount + 1
	}
	return min(int(count), station.MaxExtraCount+1)
}

func (f *partyForm) readParty() ticketing.Party {
	var party ticketing.Party
	for i, item := range f.items {
		count := f.readCount(i)
		switch {
		case count == 0:
		case item.extra != "":
			party.Extras = append(party.Extras, ticketing.ExtraRequest{ID: item.extra, Count: count})
		default:
			party.FareTypes = append(party.FareTypes, slices.Repeat([]station.FareType{item.fareType}, count)...)
		}
	}
	return party
}

func (f *partyForm) setParty(party ticketing.Party) {
	f.isConfirmed = true
	for i, item := range f.items {
		f.Fields[i].SetValue("")
		f.Fields[i].Placeholder = strconv.Itoa(party.CountFares(item.fareType) + party.CountExtras(item.extra))
	}
}

// hasExplicitCounts reports whether the clerk has typed or confirmed any count.
func (f *partyForm) hasExplicitCounts() bool {
	return f.isConfirmed || slices.ContainsFunc(f.Fields, func(field *tui.Field) bool { return field.Value() != "" })
}

// updateDefault sets the number of full fares that applies while the clerk types none.
func (f *partyForm) updateDefault() {
	if !f.isConfirmed && f.items[0].fareType == station.FareFull {
		f.Fields[0].Placeholder = strconv.Itoa(f.readParty().GetDefaultFullFares(f.w.catalog()))
	}
}

// bindLetters returns the keys that each add one of an item. They leave the focus where it is.
func (f *partyForm) bindLetters() tui.KeyMap {
	var keys tui.KeyMap
	for i, item := range f.items {
		increment := func() tea.Cmd {
			f.Fields[i].SetValue(strconv.Itoa(f.readCount(i) + 1))
			f.updateDefault()
			return nil
		}
		if item.key != "" {
			keys = append(keys, tui.Bind("add one", increment, item.key).Hidden())
		}
	}
	return keys
}

// render wraps the counts to width, with the extras on lines of their own. Of more than maxLineCount lines,
// it returns those around the focus. Without the focus, it omits the counts of zero that need a further line.
func (f *partyForm) render(width, maxLineCount int, hasFocus bool) tui.Lines {
	lines := tui.Lines{nil}
	focusedLine := 0
	for i, item := range f.items {
		if !hasFocus && item.key != "" && f.readCount(i) == 0 {
			continue
		}
		cell := f.renderItem(i, hasFocus)
		last := len(lines) - 1
		startsExtras := hasFocus && i > 0 && item.extra != "" && f.items[i-1].extra == ""
		if lines[last] != nil && (startsExtras || lines[last].Width()+1+cell.Width() > width) {
			lines = append(lines, nil)
			last++
		}
		lines[last] = tui.JoinWithSpacing(1, lines[last], cell)
		if i == f.FocusIndex {
			focusedLine = last
		}
	}
	first := max(0, focusedLine-maxLineCount+1)
	return lines[first:min(len(lines), first+maxLineCount)]
}

func (f *partyForm) renderItem(index int, hasFocus bool) tui.Line {
	const countWidth, maxNameWidth = 4, 18
	item := f.items[index]
	field := f.Fields[index]
	isFocused := hasFocus && index == f.FocusIndex
	style := tui.StyleDim
	if isFocused {
		style = tui.StyleAccent
	}
	name := style.Render(f.w.formatItem(item.fareType))
	if item.extra != "" {
		name = style.Render(f.w.formatItem(item.extra))
	}
	name = name.FitWidth(min(name.Width(), maxNameWidth))
	if hasFocus && item.key != "" {
		name = tui.Concat(tui.StyleAccent.Render(item.key), tui.StyleDim.Render(":"), name)
	}
	count := field.Render(countWidth, isFocused)
	if field.Value() == "" && field.Placeholder != "0" {
		count = count.WithStyle(tui.StyleStrong)
	}
	return tui.Concat(name, tui.NewSpacer(1), count.FitWidth(countWidth))
}

// formatItem returns the name of a fare type, an extra or a payment method.
func (w *Window) formatItem[ID station.ItemID](id ID) string {
	return w.FormatItem(w.catalog().DescribeItem(id))
}
