package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station/report"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// periodReportLoader returns a report on period.
type periodReportLoader func(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error)

func (c *cli) newReportCommand() *cobra.Command {
	daily := c.newPeriodCommand("daily", "Tickets and money, in total and broken down", c.loadDailyReport)
	daily.Flags().String("by", "",
		"list one breakdown: station, window, clerk, channel, seller, route, carrier, fare_type, method, hour, day, "+
			"extra or tax")

	shifts := c.newPeriodCommand("shifts", "Shift sheets, with any shortage", loadShiftReport)

	departure := c.newDocumentCommand("departure DEPARTURE", "A departure's passengers and its carrier's share",
		cobra.ExactArgs(1), loadManifest)
	addDateFlag(departure)

	settlement := c.newPeriodCommand("settlement", "What each carrier is owed for the departures of those days",
		loadSettlementReport)
	settlement.Flags().String("carrier", "", "one carrier's statement, with each departure")

	auditLog := c.newPeriodCommand("log", "Who did what, and when", loadAuditLog)
	auditLog.Flags().StringSlice("action", nil, "only these actions, such as void,reprint")

	tickets := c.newPeriodCommand("tickets", "The tickets sold on those days", loadTicketReport)
	tickets.Flags().String("ended", "", "those refunded, void or exchanged on those days instead")

	outages := c.newPeriodCommand("outages", "When terminals were offline, and what they sold meanwhile",
		loadOutageReport)

	return newParentCommand("report", "Show the day's figures, shift sheets, settlements and the log",
		daily, shifts, departure, settlement, auditLog, tickets, outages, c.newCloseDayCommand())
}

// newPeriodCommand returns a command that reports on one day or a range of days.
func (c *cli) newPeriodCommand(use, short string, load periodReportLoader) *cobra.Command {
	loadDocument := func(cmd *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
		lastDay := cmp.Or(getStringFlag(cmd, "to"), getStringFlag(cmd, "date"))
		period, err := report.ParsePeriod(getStringFlag(cmd, "from"), lastDay, application.Client.Today())
		if err != nil {
			return tabular.Document{}, err
		}
		return load(cmd, application.Reports, period)
	}
	command := c.newDocumentCommand(use, short, cobra.NoArgs, loadDocument)
	addDateFlag(command)
	command.Flags().String("from", "", "the first day of a range")
	command.Flags().String("to", "", "the last day of a range (default today)")
	command.MarkFlagsMutuallyExclusive("date", "from")
	command.MarkFlagsMutuallyExclusive("date", "to")
	return command
}

func (c *cli) loadDailyReport(
	cmd *cobra.Command, reports report.Service, period report.Period,
) (tabular.Document, error) {
	if dimensionName := getStringFlag(cmd, "by"); dimensionName != "" {
		return c.loadBreakdown(cmd, reports, period, dimensionName)
	}
	daily, err := reports.BuildDaily(cmd.Context(), period)
	if err != nil {
		return tabular.Document{}, err
	}
	return reportview.BuildDailyDocument(daily, reports.Queries.Catalog()), nil
}

func (c *cli) loadBreakdown(
	cmd *cobra.Command, reports report.Service, period report.Period, dimensionName string,
) (tabular.Document, error) {
	dimension, err := report.ParseDimension(dimensionName)
	if err != nil {
		return tabular.Document{}, err
	}
	daily, err := reports.BuildDaily(cmd.Context(), period)
	if err != nil {
		return tabular.Document{}, err
	}
	c.warnAboutUnreported(cmd, daily.UnreportedTerminals)
	return tabular.NewListDocument(reportview.BuildDimensionTable(daily, reports.Queries.Catalog(), dimension)), nil
}

func (c *cli) warnAboutUnreported(cmd *cobra.Command, terminalNames []string) {
	if len(terminalNames) > 0 {
		printMessage(cmd, "%s", c.language.T("Not reported yet: %s", strings.Join(terminalNames, ", ")))
	}
}

func loadShiftReport(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	shifts, err := reports.ListShifts(cmd.Context(), period)
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(reportview.BuildShiftTable(reports.Queries.Catalog(), shifts)), nil
}

func loadOutageReport(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	table, err := reportview.LoadOutageTable(cmd.Context(), reports, period)
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(table), nil
}

func loadSettlementReport(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	carrier := getStringFlag(cmd, "carrier")
	settlement, err := reports.BuildSettlement(cmd.Context(), period, carrier)
	if err != nil {
		return tabular.Document{}, err
	}
	return reportview.BuildSettlementDocument(settlement, reports.Queries.Catalog(), carrier != ""), nil
}

func loadAuditLog(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	actions, err := cmd.Flags().GetStringSlice("action")
	if err != nil {
		return tabular.Document{}, fmt.Errorf("read --action: %w", err)
	}
	events := reports.ScanAuditLog(cmd.Context(), report.AuditQuery{Period: period, Actions: actions}, false)
	return tabular.NewListDocument(reportview.BuildAuditLogTable(reports.Queries.Catalog(), events)), nil
}

func loadTicketReport(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	endState, err := report.ParseEndState(getStringFlag(cmd, "ended"))
	if err != nil {
		return tabular.Document{}, err
	}
	filter := report.TicketFilter{Period: period, EndState: endState}
	tickets := reports.ScanTickets(cmd.Context(), filter)
	return tabular.NewListDocument(reportview.BuildFilteredTicketTable(filter, reports.Queries.Catalog(), tickets)), nil
}

func loadManifest(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error) {
	date, err := parseDateFlag(cmd, application)
	if err != nil {
		return tabular.Document{}, err
	}
	departureID, err := application.Reports.FindDeparture(cmd.Context(), args[0], date)
	if err != nil {
		return tabular.Document{}, err
	}
	manifest, err := application.Reports.BuildManifest(cmd.Context(), departureID)
	if err != nil {
		return tabular.Document{}, err
	}
	return reportview.BuildManifestDocument(manifest, application.Client.Catalog()), nil
}
