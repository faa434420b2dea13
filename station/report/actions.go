package report

import (
	"context"
	"slices"
	"strings"

	"wicket/station"
)

// Actions of the audit log that this package defines.
const (
	// ActionDayClose closes a business day. The event's Detail is the day's Totals, as JSON.
	ActionDayClose = "day_close"

	// ActionRefund, ActionExchange and ActionVoid each end one ticket.
	ActionRefund   = "refund"
	ActionExchange = "exchange"
	ActionVoid     = "void"

	actionRuleSet = "rule_set"
)

// builtinActions are the actions that a filter accepts even if the audit log has no record of them yet.
var builtinActions = []string{
	station.ActionShiftOpen, station.ActionCashDrop, station.ActionCashDropRejected, station.ActionShiftClose,
	station.ActionPrint, station.ActionReprint, station.ActionResolveConflict, station.ActionOutage,
	station.ActionCounterRepair, station.ActionJournalLoss, station.ActionJournalLossClosed, ActionDayClose,
	ActionRefund, ActionExchange, ActionVoid, string(station.KindUnboard),
	station.ActionReservationRelease,
	station.ActionTermsSet, station.ActionTermsClear,
	station.ActionStatementIssue, station.ActionStatementPay, station.ActionStatementCancel,
	station.ActionReportIn, station.ActionBoardingStart, station.ActionCheckOut, station.ActionStageUndo,
	"approved_sale", "approved_refund", "approved_exchange",
	"complaint_open", "complaint_note", "complaint_resolve",
	"bus_swap", "departure_cancel", "departure_delay", "extra_bus", "gate_change", "passengers_move",
	station.ActionDispatchClash, "sales_resume", "sales_stop", "seats_block",
	"extra_remove", "extra_set", "fare_type_remove", "fare_type_set", "method_remove", "method_set",
	"fare_clear", "fare_set", "operator_disable", "operator_set", actionRuleSet, "timetable_import",
	"timetable_remove", "timetable_undo",
	"terminal_join", "terminal_reclaim", "terminal_retire", "token_add", "token_revoke",
	"webhook_add", "webhook_remove",
}

// resolveActions returns the stored spelling of each of names. A name that is neither built in nor in the audit log
// is an error, because it would match no record.
func (s Service) resolveActions(ctx context.Context, names []string) ([]string, error) {
	var actions []string
	for _, name := range names {
		action := station.NormalizeName(name)
		if action == "" { // from a trailing comma
			continue
		}
		if err := s.validateAction(ctx, action); err != nil {
			return nil, err
		}
		actions = append(actions, action)
	}
	return actions, nil
}

func (s Service) validateAction(ctx context.Context, action string) error {
	if slices.Contains(builtinActions, action) {
		return nil
	}
	storedActions, err := s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]string, error) {
		return snapshot.ListActions(ctx)
	})
	if err != nil {
		return err
	}
	storedActions = slices.DeleteFunc(storedActions, isHiddenAction)
	if slices.Contains(storedActions, action) {
		return nil
	}
	validActions := slices.Concat(builtinActions, storedActions)
	slices.Sort(validActions)
	validActions = slices.Compact(validActions)
	// Errorf truncates a long string argument, but not an *Error.
	list := &station.Error{Code: station.CodeInvalid, Format: "%s", Args: []any{strings.Join(validActions, ", ")}}
	return station.Errorf(station.CodeInvalid, "there is no action %q; use one of: %v", action, list)
}

// isHiddenAction reports whether ScanAuditLog omits the records of action.
func isHiddenAction(action string) bool { return action == station.ActionCommissionCutover }
