package main

import (
	"context"
	"time"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/report"
)

const (
	demoCarrier      = "Blue Coach"
	demoOtherCarrier = "River Lines"
	daysPerWeek      = 7
)

// seedDemoTerms gives two of the demo's carriers terms of their own.
func seedDemoTerms(ctx context.Context, application *app.App) error {
	for _, term := range []struct{ carrier, rule, value string }{
		{demoCarrier, station.CommissionRule, "7.5"},
		{demoCarrier, "refund_delay_minutes", "20"},
		{demoOtherCarrier, station.DepartureChargeRule, "5"},
		{demoOtherCarrier, "exchange_fee", "2"},
	} {
		if err := application.Admin.SetCarrierRule(
			ctx,
			station.Actor{},
			term.carrier,
			term.rule,
			term.value,
		); err != nil {
			return err
		}
	}
	return nil
}

// seedDemoStatements issues demoCarrier a statement for each of the first two weeks of sales, and pays the first.
func seedDemoStatements(ctx context.Context, application *app.App) error {
	supervisor := station.Actor{Operator: demoSupervisorID}
	firstDay := application.Client.Today().Add(-demoHistoryDays)
	firstWeek := report.Period{From: firstDay, Through: firstDay.Add(daysPerWeek - 1)}
	for _, week := range []report.Period{firstWeek, firstWeek.AddDays(daysPerWeek)} {
		draft, err := application.Reports.DraftStatement(ctx, demoCarrier, week)
		if err != nil {
			return err
		}
		if _, err := application.Reports.IssueStatement(ctx, supervisor, draft); err != nil {
			return err
		}
	}
	return application.Reports.PayStatement(ctx, supervisor, "1", "TX-20417")
}

// seedDemoStages reports in the next two buses from the demo's station, and starts the boarding of the first.
func seedDemoStages(ctx context.Context, application *app.App) error {
	stopID := application.Settings.Terminal.Station
	now := application.Client.Now()
	snapshot := application.Client.Catalog()
	upcoming := catalog.SortDepartures(snapshot.ListDeparturesFrom(stopID, now, now.Add(time.Hour)))
	next := snapshot.FilterByStation(upcoming, stopID)
	for _, step := range []struct {
		departure *station.Departure
		change    admin.StageChange
	}{
		{next[0], admin.StageChange{Stage: station.StageReportedIn, Vehicle: "B-2041", Driver: "#12"}},
		{next[0], admin.StageChange{Stage: station.StageBoarding}},
		{next[1], admin.StageChange{Stage: station.StageReportedIn, Vehicle: "B-3310", Driver: "#31"}},
	} {
		step.change.Stop = stopID
		supervisor := station.Actor{Operator: demoSupervisorID}
		if _, err := application.Admin.RecordStage(ctx, supervisor, step.departure.ID, step.change); err != nil {
			return err
		}
	}
	return nil
}
