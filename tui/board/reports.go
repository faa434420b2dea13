package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newShiftList() screen {
	return &readOnlyList{
		board:     b,
		hasPeriod: true,
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []struct{}, error) {
			shifts, err := b.reports.ListShifts(ctx, query.period)
			return tabular.NewListDocument(reportview.BuildShiftTable(b.catalog(), shifts)), nil, err
		},
	}
}

func (b *Board) newCarrierList() screen {
	return &list[report.CarrierEarnings]{
		board:     b,
		hasPeriod: true,
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []report.CarrierEarnings, error) {
			settlement, err := b.reports.BuildSettlement(ctx, query.period, "")
			if err != nil {
				return tabular.Document{}, nil, err
			}
			carriers, _ := settlement.GroupByCarrier()
			return reportview.BuildSettlementDocument(settlement, b.catalog(), false), carriers, nil
		},
		buildItemKeyMap: func(carrier report.CarrierEarnings) tui.KeyMap {
			openDepartures := func() tea.Cmd { return b.openCarrierSettlement(carrier.Name) }
			return tui.KeyMap{tui.Bind("departures", openDepartures, "enter"), b.bindIssueKey(carrier.Name)}
		},
	}
}

// openCarrierSettlement opens the settlement of carrier, with one row for each departure.
func (b *Board) openCarrierSettlement(carrier string) tea.Cmd {
	return b.openOverlay(&list[report.DepartureEarnings]{
		board:     b,
		title:     carrier,
		hasPeriod: true,
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []report.DepartureEarnings, error) {
			settlement, err := b.reports.BuildSettlement(ctx, query.period, carrier)
			if err != nil {
				return tabular.Document{}, nil, err
			}
			document := reportview.BuildSettlementDocument(settlement, b.catalog(), true)
			document.Fields = nil // The carrier's row has the same totals.
			return document, settlement.Departures, nil
		},
		buildItemKeyMap: func(earnings report.DepartureEarnings) tui.KeyMap {
			return tui.KeyMap{b.bindManifestKey(earnings.Departure)}
		},
	})
}

func (b *Board) bindManifestKey(id station.DepartureID) tui.KeyBinding {
	return tui.Bind("departure sheet", func() tea.Cmd { return b.openManifest(id) }, "enter")
}

func (b *Board) openManifest(id station.DepartureID) tea.Cmd {
	return b.openOverlay(&readOnlyList{
		board:        b,
		title:        b.T("Departure sheet"),
		pollInterval: fastPollInterval,
		emptyText:    i18n.Key("No passengers."),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
			manifest, err := b.reports.BuildManifest(ctx, id)
			if err != nil {
				return tabular.Document{}, nil, err
			}
			return reportview.BuildManifestDocument(manifest, b.catalog()), nil, nil
		},
	})
}
