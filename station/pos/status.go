package pos

import "wicket/station"

// lowNumberThreshold is when warnings of the sequence's end begin: 250 days ahead at 20,000 tickets a day.
const lowNumberThreshold = 5_000_000

// Status is what a screen or a kiosk shows of its terminal.
type Status struct {
	Mode           station.Mode
	Unsynced       int
	OfflineNumbers int
	OfflineSeats   int
	LastNumber     station.TicketNumber // the last that was issued here, or zero
	// Warning says what a person should know or do, or is nil. With station.CodeHalted, nothing can be sold.
	Warning error
}

// Status returns the terminal's status. It does no I/O.
func (s *Service) Status() Status {
	numberCount, seatCount := s.inventory.Count()
	return Status{
		Mode:           s.Mode(),
		Unsynced:       s.pipeline.UnsyncedCount(),
		OfflineNumbers: numberCount,
		OfflineSeats:   seatCount,
		LastNumber:     station.TicketNumber(s.lastNumber.Load()),
		Warning:        s.findWarning(),
	}
}

// findWarning returns the most severe warning that applies, or nil.
func (s *Service) findWarning() error {
	if err := s.session.HaltError(); err != nil {
		return err
	}
	if err := s.session.LossWarning(); err != nil {
		return err
	}
	if err := s.session.RecoveryWarning(); err != nil {
		return err
	}
	ledgerStatus := s.session.LedgerStatus()
	remainingCount := int(station.LastTicketNumber - ledgerStatus.HighestAllocated)
	if remainingCount < lowNumberThreshold {
		return station.Errorf(station.CodeNoNumbers,
			"only %d ticket numbers are left; plan a new group before the sequence ends", remainingCount)
	}
	return s.client.CheckClock()
}
