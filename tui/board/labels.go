package board

import (
	"cmp"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// actionTitles are the English titles of the audit log's actions. The command line shows the stored names instead,
// because --action takes those.
var actionTitles = map[tabular.TranslatedCell]string{
	station.ActionShiftOpen:        "opened shift",
	station.ActionShiftClose:       "closed shift",
	station.ActionCashDrop:         "cash to safe",
	station.ActionCashDropRejected: "refused cash drop",
	station.ActionCounterRepair:    "repaired counter",
	station.ActionResolveConflict:  "settled conflict",
	report.ActionDayClose:          "closed day",

	station.ActionTermsSet:        "set terms",
	station.ActionTermsClear:      "cleared terms",
	station.ActionStatementIssue:  "issued statement",
	station.ActionStatementPay:    "paid statement",
	station.ActionStatementCancel: "cancelled statement",
	station.ActionReportIn:        "reported in",
	station.ActionBoardingStart:   "began boarding",
	station.ActionCheckOut:        "checked out",
	station.ActionStageUndo:       "undid stage",

	"rule_set":          "set rule",
	"fare_set":          "set fare",
	"fare_type_set":     "set fare type",
	"fare_type_remove":  "removed fare type",
	"extra_set":         "set extra",
	"extra_remove":      "removed extra",
	"method_set":        "set method",
	"method_remove":     "removed method",
	"fare_clear":        "cleared fare",
	"operator_set":      "set operator",
	"operator_disable":  "disabled",
	"terminal_join":     "joined",
	"terminal_reclaim":  "reclaimed seats",
	"terminal_retire":   "retired",
	"token_add":         "added token",
	"token_revoke":      "revoked token",
	"webhook_add":       "added webhook",
	"webhook_remove":    "removed webhook",
	"timetable_import":  "new timetable",
	"approved_sale":     "approved sale",
	"approved_refund":   "approved refund",
	"approved_exchange": "approved exchange",
	"extra_bus":         "extra bus",
	"sales_stop":        "stopped sales",
	"sales_resume":      "resumed sales",
	"departure_cancel":  "cancelled bus",
	"departure_delay":   "delayed bus",
	"dispatch_clash":    "offline clash",
	"gate_change":       "changed gate",
	"seats_block":       "blocked seats",
	"bus_swap":          "swapped bus",
	"passengers_move":   "moved passengers",
	"complaint_open":    "complaint",
	"complaint_note":    "complaint note",
	"complaint_resolve": "resolved",
}

// formatCell is formatter.FormatCell with support for alertCell and actionTitles.
func formatCell(formatter tabular.Formatter, cell any) string {
	switch value := cell.(type) {
	case alertCell:
		return string(value)
	case tabular.TranslatedCell:
		if formatter.Language != i18n.Chinese {
			return cmp.Or(actionTitles[value], string(value))
		}
	}
	return formatter.FormatCell(cell)
}
