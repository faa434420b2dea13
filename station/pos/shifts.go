package pos

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/storage"
)

// Shifts opens and closes the shifts of one terminal. All of it works offline. It is safe for concurrent use.
type Shifts struct {
	terminal station.TerminalID
	client   *client.Client
	pipeline *commit.Pipeline

	// mu serializes the shift's events. It is held during journal writes.
	mu sync.Mutex
	// current is nil while no shift is open. It changes only after the event is durable.
	current atomic.Pointer[station.Shift]
}

func openShifts(config Config) (*Shifts, error) {
	s := &Shifts{
		terminal: config.Terminal.ID,
		client:   config.Client,
		pipeline: config.Pipeline,
	}
	last, err := s.pipeline.FindByKey(s.boundaryKey())
	if err != nil {
		return nil, station.WrapError("find the last shift in the journal", err)
	}
	if last.Entry != nil {
		s.applyBoundary(last.Entry)
	}
	return s, nil
}

// Current returns the open shift, if there is one. It does no I/O.
func (s *Shifts) Current() (shift station.Shift, isOpen bool) {
	if current := s.current.Load(); current != nil {
		return *current, true
	}
	return station.Shift{}, false
}

// IsOpen reports whether a shift is open.
func (s *Shifts) IsOpen() bool { return s.current.Load() != nil }

// Open starts a shift with float in the drawer.
func (s *Shifts) Open(actor station.Actor, float station.Money) (station.Shift, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.newEvent(actor, station.ActionShiftOpen, float)
	if err != nil {
		return station.Shift{}, err
	}
	if shift, isOpen := s.Current(); isOpen {
		return shift, station.Errorf(station.CodeWrongState, "%s has a shift open here; close it first", shift.Operator)
	}
	if err := s.pipeline.Session.HaltError(); err != nil {
		return station.Shift{}, err
	}
	err = s.recordBoundary(entry)
	shift, _ := s.Current()
	return shift, err
}

// DropCash records that amount was taken from the drawer to the safe.
// An amount that may exceed the expected cash needs approval.
func (s *Shifts) DropCash(ctx context.Context, actor station.Actor, amount station.Money) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.newEvent(actor, station.ActionCashDrop, amount)
	if err != nil {
		return err
	}
	if err := s.checkCashDrop(ctx, entry.Metadata, amount); err != nil {
		return err
	}
	return s.pipeline.Enqueue(entry)
}

// Close ends the shift with the cash that was counted, whatever the difference, and returns its sheet.
func (s *Shifts) Close(ctx context.Context, actor station.Actor, counted station.Money) (station.ShiftSheet, error) {
	id, err := s.recordClose(actor, counted)
	if err != nil {
		return station.ShiftSheet{}, err
	}
	return s.BuildSheet(ctx, id)
}

func (s *Shifts) recordClose(actor station.Actor, counted station.Money) (station.ShiftID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.newEvent(actor, station.ActionShiftClose, counted)
	if err != nil {
		return 0, err
	}
	if err := s.checkOperator(entry.Metadata); err != nil {
		return 0, err
	}
	return entry.Shift, s.recordBoundary(entry)
}

// BuildSheet adds up one of this terminal's shifts from the journal.
func (s *Shifts) BuildSheet(ctx context.Context, id station.ShiftID) (station.ShiftSheet, error) {
	sheet := station.ShiftSheet{
		Shift:    station.Shift{Terminal: s.terminal, ID: id},
		ByMethod: map[station.PaymentMethod]station.Money{},
	}
	_ = s.pipeline.ResolveInDoubt() // An entry that stays in doubt is counted as unsynced.
	if err := s.pipeline.Flush(); err != nil {
		return sheet, err
	}
	unsyncedStates := []storage.EntryState{storage.StatePending, storage.StateQueued, storage.StateSent}
	var numbers []station.TicketNumber
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{}) {
		if err != nil {
			return sheet, station.WrapError("read the shift's entries", err)
		}
		if record.Seq < station.Seq(id) {
			break
		}
		if station.GetEventShift(record.Metadata, record.AuditEvent) != id || record.Kind == station.KindUndo {
			continue
		}
		if slices.Contains(unsyncedStates, record.State) && len(record.Payments) > 0 {
			sheet.Unsynced++
		}
		if record.State.IsEffective() {
			sheet.AddEntry(record.Entry)
			numbers = append(numbers, record.Numbers()...)
		}
	}
	slices.Sort(numbers)
	sheet.Numbers = station.MergeRanges(numbers)
	return sheet, nil
}

func (s *Shifts) newMetadata(actor station.Actor) station.Metadata {
	metadata := s.client.NewMetadata(s.terminal, actor)
	if current := s.current.Load(); current != nil && actor.Operator != "" {
		metadata.Shift = current.ID
	}
	return metadata
}

// checkOperator lets an operator move money only in their own open shift, or with a supervisor's approval.
func (s *Shifts) checkOperator(metadata station.Metadata) error {
	shift, isOpen := s.Current()
	switch {
	case metadata.Operator == "":
		return nil
	case !isOpen:
		return station.Errorf(station.CodeWrongState, "no shift is open; open one first")
	case shift.Operator != metadata.Operator && metadata.Approver == "":
		return station.Errorf(station.CodeNeedsApproval,
			"the open shift belongs to %s, who must close it; a supervisor can too", shift.Operator)
	}
	return nil
}

func (s *Shifts) newEvent(actor station.Actor, action string, amount station.Money) (*station.Entry, error) {
	if actor.Operator == "" || amount < 0 {
		return nil, station.Errorf(station.CodeInvalid, "a shift needs an operator, and amounts that are not negative")
	}
	entry := station.NewEntry(station.KindAuditEvent, s.newMetadata(actor))
	entry.AuditEvent = station.AuditEvent{Action: action, Amount: amount}
	return entry, nil
}

// boundaryKey is the key of every opening and closing, so that the journal's key index finds the last one.
func (s *Shifts) boundaryKey() station.Digest {
	return station.NewDigest("shift", strconv.Itoa(int(s.terminal)))
}

// recordBoundary journals an opening or a closing. The caller holds s.mu.
func (s *Shifts) recordBoundary(entry *station.Entry) error {
	entry.Key = s.boundaryKey()
	entry.Supersedes = true
	if err := s.pipeline.Enqueue(entry); err != nil {
		return err
	}
	s.applyBoundary(entry)
	return nil
}

func (s *Shifts) applyBoundary(entry *station.Entry) {
	if entry.AuditEvent.Action == station.ActionShiftClose {
		s.current.Store(nil)
		return
	}
	s.current.Store(&station.Shift{
		Terminal: entry.Terminal,
		ID:       station.ShiftID(entry.Seq),
		Operator: entry.Operator,
		Opened:   entry.At,
		Float:    entry.AuditEvent.Amount,
	})
}
