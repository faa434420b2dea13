package app

import (
	"context"

	"wicket/station"
	"wicket/store/ledger"
)

// InitParams are the parameters of InitGroup.
type InitParams struct {
	Servers
	Timezone    string
	Currency    string
	FirstNumber station.TicketNumber // the first ticket's number; 1 if zero
}

// InitGroup creates a group in an empty ledger, and initializes dataDir for it.
func InitGroup(ctx context.Context, dataDir string, params InitParams) error {
	if IsInitialized(dataDir) {
		return station.Errorf(station.CodeInvalid,
			"%s is set up already; use another data directory with --dir", dataDir)
	}
	group, err := station.NewGroup(params.Timezone, params.Currency)
	if err != nil {
		return err
	}
	return params.withLedger(ctx, dataDir, func(store *ledger.Ledger, hasGroup bool) error {
		if hasGroup {
			return station.Errorf(station.CodeInvalid,
				"this ledger has a group already; add a terminal to it with `wicket join`, or use an empty database")
		}
		if err := params.checkRedis(ctx, group.ID); err != nil {
			return err
		}
		if err := store.CheckNoTableConflicts(ctx); err != nil {
			return err
		}
		if err := makePrivateDir(dataDir); err != nil {
			return err
		}
		if err := store.CreateGroup(ctx, group, max(params.FirstNumber, 1)); err != nil {
			return err
		}
		return Settings{Servers: params.Servers, Group: group.ID}.Write(dataDir)
	})
}
