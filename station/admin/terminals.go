package admin

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"wicket/station"
	"wicket/station/catalog"
)

// ReclaimSeats puts an unreachable terminal's seats back on sale. Any that it
// has sold offline become conflicts if they are sold again before it syncs.
func (s *Service) ReclaimSeats(ctx context.Context, actor station.Actor, name string) error {
	return s.UpdateCatalog(ctx, actor, func(_ *catalog.Catalog, tx *Tx) error {
		terminal, _, err := s.reclaimAllotment(ctx, tx, name, "terminal_reclaim")
		if err != nil {
			return err
		}
		terminal.ReclaimCount++
		tx.Put(terminal.Record())
		return nil
	})
}

// RetireTerminal reclaims a dead terminal's seats, and skips its numbers permanently, since it may have
// printed some. A recovery stops waiting for it. Sales that it uploads later are still booked.
func (s *Service) RetireTerminal(ctx context.Context, actor station.Actor, name string) error {
	return s.updateCatalogOnce(ctx, actor, true, func(_ *catalog.Catalog, tx *Tx) error {
		terminal, entry, err := s.reclaimAllotment(ctx, tx, name, "terminal_retire")
		if err != nil {
			return err
		}
		terminal.Retired = true
		entry.WriteOff = station.WriteOff{Terminal: terminal.ID}
		tx.Put(terminal.Record())
		return nil
	})
}

func (s *Service) reclaimAllotment(
	ctx context.Context,
	tx *Tx,
	name, action string,
) (station.Terminal, *station.Entry, error) {
	status, err := s.Queries.GetTerminalStatus(ctx, name)
	if err != nil {
		return station.Terminal{}, nil, err
	}
	if status.Heartbeat.IsAlive() {
		return station.Terminal{}, nil, station.Errorf(
			station.CodeWrongState,
			"%s is running and in touch; stop it first, and it gives its seats back by itself",
			status.Name,
		)
	}
	entry := tx.NewEntry(station.KindStock)
	entry.RemovedClaims, err = s.client.ListCurrentAllotments(ctx, status.ID)
	if err != nil {
		return station.Terminal{}, nil, err
	}
	entry.AuditEvent = station.AuditEvent{
		Action:  action,
		Subject: status.Name,
		Detail:  strconv.Itoa(status.SeatCount()) + " seats",
	}
	return status.Terminal, entry, nil
}

// AddTerminal adds a terminal to the group.
func (s *Service) AddTerminal(
	ctx context.Context,
	actor station.Actor,
	name string,
	kind station.TerminalKind,
	stationID station.StopID,
) (station.Terminal, error) {
	name, err := station.CleanName("name", name)
	kinds := []station.TerminalKind{
		station.TerminalWindow,
		station.TerminalKiosk,
		station.TerminalChannel,
		station.TerminalOffice,
	}
	switch {
	case err != nil:
		return station.Terminal{}, err
	case name == "":
		return station.Terminal{}, station.Errorf(station.CodeInvalid, "a terminal needs a name, such as W1")
	case !slices.Contains(kinds, kind):
		return station.Terminal{}, station.Errorf(
			station.CodeInvalid,
			"%q is not a kind of terminal; use window, kiosk, channel or office",
			string(kind),
		)
	}
	terminal := station.Terminal{
		ID:      newTerminalID(),
		Name:    name,
		Kind:    kind,
		Station: stationID,
	}
	err = s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		if _, err := snapshot.FindTerminalByName(name); err == nil {
			return station.Errorf(
				station.CodeInvalid,
				"there is a terminal %q already; choose another name, or retire it with `wicket terminal retire`",
				name,
			)
		}
		if stationID != "" || kind.SellsOffline() {
			if err := snapshot.CheckStop(stationID); err != nil {
				return err
			}
		}
		for len(snapshot.ListSlotTerminals(terminal.ID)) > 0 {
			terminal.ID = newTerminalID()
		}
		terminal.Prefix = snapshot.GetPickupPrefix(stationID)
		tx.Put(terminal.Record())
		tx.LogEvent(
			station.AuditEvent{Action: "terminal_join", Subject: name, Detail: string(kind) + " " + string(stationID)},
		)
		return nil
	})
	return terminal, err
}

func newTerminalID() station.TerminalID { return 1 + rand.N[station.TerminalID](math.MaxInt32) }
