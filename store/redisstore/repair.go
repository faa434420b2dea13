package redisstore

import (
	"context"
	"fmt"
	"strconv"

	"wicket/station"
	"wicket/station/storage"
)

// The values of the third argument of repair.lua.
const (
	keyPersists = false
	keyExpires  = true
)

// GetCounter returns the ticket counter, or zero if it is missing or is not a ticket number.
func (s *Store) GetCounter(ctx context.Context) (station.TicketNumber, error) {
	reply, err := s.runScript(ctx, counterScript, []string{s.counterKey()})
	if err != nil {
		return 0, fmt.Errorf("read the ticket counter: %w", err)
	}
	return parseCounter(reply[0])
}

// RepairCounter sets the ticket counter to floor, unless it is an integer in [floor, ceiling]. Its key never expires.
func (s *Store) RepairCounter(ctx context.Context, floor, ceiling station.TicketNumber) (storage.CounterRepair, error) {
	var repair storage.CounterRepair
	reply, err := s.runScript(ctx, repairScript, []string{s.counterKey()}, int64(floor), int64(ceiling), keyPersists)
	if err != nil {
		return repair, fmt.Errorf("repair the ticket counter: %w", err)
	}
	if len(reply) > 1 {
		repair.Discarded = strconv.QuoteToASCII(reply[1])
	}
	repair.Counter, err = parseCounter(reply[0])
	return repair, err
}

// RepairCursor sets the cursor of pool to floor, unless it is an integer in [floor, ceiling].
func (s *Store) RepairCursor(ctx context.Context, pool station.CodePool, floor, ceiling int) error {
	_, err := s.runScript(ctx, repairScript, []string{s.poolCursorKey(pool)}, floor, ceiling, keyExpires)
	if err != nil {
		return fmt.Errorf("repair the cursor of pool %d: %w", pool, err)
	}
	return nil
}

func parseCounter(reply string) (station.TicketNumber, error) {
	counter, err := strconv.ParseInt(reply, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("parse the ticket counter: %w", err)
	}
	return station.TicketNumber(counter), nil
}
