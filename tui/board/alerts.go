package board

import (
	"context"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// alertCounts counts the rows of the Alerts tab that need a supervisor's attention.
type alertCounts struct {
	terminals, conflicts, counterRepairs, webhooks int
	// recoveryWarning names the terminals that a recovery waits for. It is nil outside a recovery.
	recoveryWarning error
}

func (c alertCounts) total() int { return c.terminals + c.conflicts + c.counterRepairs + c.webhooks }

// loadAlertCounts refreshes the catalog, and counts the current alerts.
func (b *Board) loadAlertCounts(ctx context.Context) (alertCounts, error) {
	if err := b.admin.Queries.RefreshCatalog(ctx); err != nil {
		return alertCounts{}, err
	}
	isRecovering, awaited, err := b.admin.Queries.GetRecoveryStatus(ctx)
	if err == nil && !isRecovering {
		err = b.admin.UploadOfflineChanges(ctx) // An office terminal has no background job that does this.
	}
	if err != nil {
		return alertCounts{}, err
	}
	conflicts, err := b.listOpenConflicts(ctx)
	if err != nil {
		return alertCounts{}, err
	}
	repairs, err := b.reports.ListCounterRepairs(ctx, b.getTodayPeriod())
	if err != nil {
		return alertCounts{}, err
	}
	unreported, err := b.reports.ListUnreportedTerminals(ctx, b.getTodayPeriod())
	if err != nil {
		return alertCounts{}, err
	}
	counts := alertCounts{terminals: len(unreported), conflicts: len(conflicts), counterRepairs: len(repairs)}
	if isRecovering {
		counts.recoveryWarning = station.NewRecoveringError(awaited...)
	}
	counts.webhooks, err = b.countWebhookAlerts(ctx)
	return counts, err
}

func (b *Board) newOutageList() screen {
	return &readOnlyList{
		board:        b,
		hasPeriod:    true,
		pollInterval: mediumPollInterval,
		emptyText:    i18n.Key("No outage has ended on these days. One that goes on shows under Terminals."),
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []struct{}, error) {
			table, err := reportview.LoadOutageTable(ctx, b.reports, query.period)
			return tabular.NewListDocument(table), nil, err
		},
	}
}

func (b *Board) newSkippedNumberList() screen {
	return &readOnlyList{
		board:     b,
		emptyText: i18n.Key("No number has been skipped lately."),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
			ranges, err := b.reports.ListSkippedNumbers(ctx)
			return tabular.NewListDocument(reportview.BuildSkippedNumberTable(b.catalog(), ranges)), nil, err
		},
	}
}

func (b *Board) newCounterRepairList() screen {
	return &readOnlyList{
		board:        b,
		hasPeriod:    true,
		pollInterval: mediumPollInterval,
		emptyText:    i18n.Key("The ticket counter in Redis needed no repair on these days."),
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []struct{}, error) {
			repairs, err := b.reports.ListCounterRepairs(ctx, query.period)
			return tabular.NewListDocument(reportview.BuildCounterRepairTable(b.reports, repairs)), nil, err
		},
	}
}
