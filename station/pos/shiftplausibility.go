package pos

import (
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/storage"
)

// checkCashDrop returns NeedsApproval for a drop that may exceed the expected cash.
//
// The result must not disclose the expected cash before the blind count. So the limit is rounded down, the error is
// the same for every cause, and after one refusal every amount is refused until a supervisor approves a drop.
func (s *Shifts) checkCashDrop(ctx context.Context, metadata station.Metadata, amount station.Money) error {
	shift, isOpen := s.Current()
	if !isOpen || metadata.Approver != "" {
		return s.checkOperator(metadata)
	}
	errNeedsApproval := station.Errorf(station.CodeNeedsApproval,
		"a cash drop of %s needs a supervisor; check the amount, because a wrong one puts the shift out of balance",
		s.client.Catalog().Group.Currency.Format(amount))
	if shift.Operator != metadata.Operator {
		return errNeedsApproval
	}
	sheet, err := s.BuildSheet(ctx, shift.ID)
	if err != nil {
		return fmt.Errorf("add up the shift: %w", err)
	}
	isLocked, err := s.isLastDropRefused(ctx, shift.ID)
	if err != nil {
		return fmt.Errorf("find the last cash drop: %w", err)
	}
	if isLocked {
		return errNeedsApproval
	}
	// Rounding precedes the subtraction of earlier drops, or a series of drops would disclose the remaining digits.
	if amount <= truncateToTwoDigits(sheet.Expected()+sheet.Dropped)-sheet.Dropped {
		return nil
	}
	event, err := s.newEvent(metadata.Actor, station.ActionCashDropRejected, amount)
	if err != nil {
		return err
	}
	if err := s.pipeline.Enqueue(event); err != nil {
		return fmt.Errorf("log the refused cash drop: %w", err)
	}
	return errNeedsApproval
}

// isLastDropRefused reads the journal, so that a restart does not reset the result.
func (s *Shifts) isLastDropRefused(ctx context.Context, shift station.ShiftID) (bool, error) {
	for entry, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{}) {
		if err != nil {
			return false, err
		}
		if entry.Seq < station.Seq(shift) || entry.AuditEvent.Action == station.ActionCashDrop {
			break
		}
		if entry.AuditEvent.Action == station.ActionCashDropRejected {
			return true, nil
		}
	}
	return false, nil
}

// truncateToTwoDigits keeps the two most significant digits of amount, and zeroes the others.
func truncateToTwoDigits(amount station.Money) station.Money {
	unit := station.Money(1)
	for amount/unit >= 100 {
		unit *= 10
	}
	return amount - amount%unit
}

// CheckFloat returns NeedsApproval if float is probably mistyped, judging by this terminal's previous shift.
// The clerk may confirm it and call Open. A float of zero is always plausible, and is no reference.
func (s *Shifts) CheckFloat(ctx context.Context, float station.Money) error {
	if err := s.pipeline.Flush(); err != nil {
		return fmt.Errorf("flush the journal: %w", err)
	}
	for entry, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{Action: station.ActionShiftOpen}) {
		if err != nil {
			return fmt.Errorf("find the previous shift: %w", err)
		}
		if entry.AuditEvent.Action != station.ActionShiftOpen {
			continue
		}
		previous := entry.AuditEvent.Amount
		if float == 0 || previous == 0 || station.IsPlausibleAmount(float, previous) {
			break
		}
		currency := s.client.Catalog().Group.Currency
		return station.Errorf(station.CodeNeedsApproval,
			"the float would be %s, but the last shift's was %s; a wrong one puts the shift out of balance",
			currency.Format(float), currency.Format(previous))
	}
	return nil
}
