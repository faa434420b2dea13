package board

import (
	tea "charm.land/bubbletea/v2"

	"wicket/station/i18n"
	"wicket/tui"
)

// screen is a page or an overlay.
type screen interface {
	// buildKeyMap returns the key bindings of the screen in its current state.
	buildKeyMap() tui.KeyMap
	render(width, height int) tui.Lines
	// newLoader returns the loader that refreshes the screen, or the zero loader if the screen is static.
	newLoader() loader
}

// tab is the pages that one digit key selects.
type tab struct {
	title     string // untranslated
	pages     []page
	pageIndex int
}

// page is one screen of a tab.
type page struct {
	title      string // untranslated; empty for the only page of a tab
	screen     screen
	alertCount *int // points to the number of rows that need attention; nil if none ever does
}

func (b *Board) newTabs() []*tab {
	return []*tab{
		{title: i18n.Key("Sales"), pages: []page{{screen: &salesScreen{board: b}}}},
		{title: i18n.Key("Dispatch"), pages: []page{{screen: &dispatchScreen{board: b}}}},
		{title: i18n.Key("Alerts"), pages: []page{
			{title: i18n.Key("Terminals"), screen: b.newTerminalList(), alertCount: &b.alertCounts.terminals},
			{title: i18n.Key("Conflicts"), screen: b.newConflictList(), alertCount: &b.alertCounts.conflicts},
			{title: i18n.Key("Outages"), screen: b.newOutageList()},
			{title: i18n.Key("Skipped numbers"), screen: b.newSkippedNumberList()},
			{
				title:      i18n.Key("Counter repairs"),
				screen:     b.newCounterRepairList(),
				alertCount: &b.alertCounts.counterRepairs,
			},
			{title: i18n.Key("Webhooks"), screen: b.newWebhookList(), alertCount: &b.alertCounts.webhooks},
		}},
		{title: i18n.Key("Shifts"), pages: []page{{screen: b.newShiftList()}}},
		{title: i18n.Key("Carriers"), pages: []page{
			{title: i18n.Key("Settlement"), screen: b.newCarrierList()},
			{title: i18n.Key("Statements"), screen: b.newStatementList()},
			{title: i18n.Key("Terms"), screen: b.newTermsList()},
		}},
		{title: i18n.Key("Complaints"), pages: []page{
			{title: i18n.Key("Complaints"), screen: b.newComplaintList()},
			{title: i18n.Key("Orders"), screen: b.newOrderList()},
		}},
		{title: i18n.Key("Log"), pages: []page{{screen: b.newAuditLogList()}}},
		{title: i18n.Key("Setup"), pages: []page{
			{title: i18n.Key("Operators"), screen: b.newOperatorList()},
			{title: i18n.Key("Fares"), screen: b.newFareList()},
			{title: i18n.Key("Rules"), screen: b.newRuleList()},
			{title: i18n.Key("Fare types"), screen: b.newFareTypeList()},
			{title: i18n.Key("Extras"), screen: b.newExtraList()},
			{title: i18n.Key("Payments"), screen: b.newMethodList()},
			{title: i18n.Key("Timetable"), screen: b.newSourceList()},
		}},
	}
}

func (b *Board) getCurrentTab() *tab { return b.tabs[b.tabIndex] }

// getTopScreen returns the screen that is rendered and receives input.
func (b *Board) getTopScreen() screen {
	if b.isLocked() {
		return b.signInForm
	}
	if len(b.overlays) > 0 {
		return b.overlays[len(b.overlays)-1]
	}
	tab := b.getCurrentTab()
	return tab.pages[tab.pageIndex].screen
}

// canSwitchPage reports whether the top screen is a page of a tab that has several.
func (b *Board) canSwitchPage() bool {
	return !b.isLocked() && len(b.overlays) == 0 && len(b.getCurrentTab().pages) > 1
}

func (b *Board) selectTab(index int) tea.Cmd {
	b.tabIndex = index
	b.overlays = nil
	return b.reloadScreen()
}

func (b *Board) switchPage(delta int) tea.Cmd {
	tab := b.getCurrentTab()
	tab.pageIndex = wrapIndex(tab.pageIndex+delta, len(tab.pages))
	return b.reloadScreen()
}

// openOverlay makes overlay the top screen, and loads it.
func (b *Board) openOverlay(overlay screen) tea.Cmd {
	b.overlays = append(b.overlays, overlay)
	return b.reloadScreen()
}

// closeOverlay removes the top overlay, if any, and reloads the screen under it.
func (b *Board) closeOverlay() tea.Cmd {
	b.popOverlay()
	return b.reloadScreen()
}

// popOverlay removes the top overlay, if any, without a reload.
func (b *Board) popOverlay() {
	if len(b.overlays) > 0 {
		b.overlays = b.overlays[:len(b.overlays)-1]
	}
}

// wrapIndex maps index, which must be at least -length, into the range [0, length).
func wrapIndex(index, length int) int { return (index + length) % length }
