package app

import (
	"context"
	"errors"
	"fmt"

	"wicket/station"
	"wicket/store/ledger"
)

// JoinParams are the parameters of JoinGroup. Servers may be zero if the data directory is initialized.
type JoinParams struct {
	Servers
	Name    string
	Kind    station.TerminalKind
	Station station.StopID
}

// JoinGroup registers dataDir as a terminal of its group, and reserves the terminal's block of numbers.
// If dataDir belongs to a halted terminal, it first uploads that terminal's entries and starts a new journal.
func JoinGroup(ctx context.Context, dataDir string, params JoinParams, options Options) (station.Terminal, error) {
	settings, err := prepareSettings(ctx, dataDir, params.Servers)
	if err != nil {
		return station.Terminal{}, err
	}
	if settings.hasJoined() {
		settings, err = detachTerminal(dataDir, settings, options)
		if err != nil {
			return station.Terminal{}, err
		}
	}
	application, err := openWithSettings(dataDir, settings, options)
	if err != nil {
		return station.Terminal{}, err
	}
	err = application.registerTerminal(ctx, params)
	return application.Settings.Terminal, errors.Join(err, application.Close())
}

// AttachServers initializes dataDir for the group on servers without joining it, so that the group's stops can be
// listed before one is chosen.
func AttachServers(ctx context.Context, dataDir string, servers Servers) error {
	settings, err := prepareSettings(ctx, dataDir, servers)
	if err != nil {
		return err
	}
	return settings.Write(dataDir)
}

// prepareSettings returns the settings with which dataDir uses servers, or its stored settings if servers is zero.
// It creates dataDir if necessary, but does not write the settings.
func prepareSettings(ctx context.Context, dataDir string, servers Servers) (Settings, error) {
	if servers == (Servers{}) {
		return ReadSettings(dataDir)
	}
	groupID, err := discoverGroup(ctx, dataDir, servers)
	if err != nil {
		return Settings{}, err
	}
	if !IsInitialized(dataDir) {
		return Settings{Servers: servers, Group: groupID}, makePrivateDir(dataDir)
	}
	settings, err := ReadSettings(dataDir)
	if err != nil {
		return Settings{}, err
	}
	if settings.Group != groupID {
		return Settings{}, station.Errorf(station.CodeInvalid,
			"%s belongs to another group; use a new data directory with --dir", dataDir)
	}
	settings.Servers = servers
	return settings, nil
}

// discoverGroup returns the ID of the group on servers, after checking that both servers are usable.
func discoverGroup(ctx context.Context, dataDir string, servers Servers) (string, error) {
	var groupID string
	err := servers.withLedger(ctx, dataDir, func(store *ledger.Ledger, hasGroup bool) error {
		if !hasGroup {
			return station.Errorf(station.CodeNotFound, "this database has no group yet; start one with `wicket init`")
		}
		var err error
		groupID, err = store.GetGroupID(ctx)
		if err != nil {
			return err
		}
		return servers.checkRedis(ctx, groupID)
	})
	return groupID, err
}

// registerTerminal adds a terminal to the catalog and to the settings file. If the terminal sells, its first sync
// reserves its block.
func (a *App) registerTerminal(ctx context.Context, params JoinParams) error {
	stopID := a.Client.Catalog().ResolveStop(string(params.Station))
	terminal, err := a.Admin.AddTerminal(ctx, station.Actor{}, params.Name, params.Kind, stopID)
	if err != nil {
		return err
	}
	a.Settings.Terminal = terminal
	if err := a.Settings.Write(a.Dir); err != nil {
		return err
	}
	if !params.Kind.Sells() {
		return a.RegisterOfficePeer(ctx)
	}
	_, err = a.StartOneShotSales()
	return err
}

// detachTerminal removes a halted terminal from the settings of dataDir, and returns the new settings.
// The terminal's journal stays in dataDir under another name.
func detachTerminal(dataDir string, settings Settings, options Options) (Settings, error) {
	application, err := openWithSettings(dataDir, settings, options)
	if err != nil {
		return Settings{}, err
	}
	if err := errors.Join(application.prepareDetach(), application.Close()); err != nil {
		return Settings{}, err
	}
	if err := renameDatabase(dataDir, JournalFile, fmt.Sprint("-of-", settings.Terminal.ID)); err != nil {
		return Settings{}, err
	}
	settings.Terminal = station.Terminal{}
	return settings, settings.Write(dataDir)
}

// prepareDetach uploads the terminal's entries. It fails if any remain unsynced, or if the terminal is still in
// service: one that sells must be halted, and any other must be retired.
func (a *App) prepareDetach() error {
	terminal := a.Settings.Terminal
	errInService := station.Errorf(station.CodeInvalid, "this data directory has joined already, as %s; "+
		"use another data directory with --dir, or retire it first", terminal.Name)
	if !terminal.Kind.Sells() {
		if a.Client.Catalog().Terminal(terminal.ID).Retired {
			return nil
		}
		return errInService
	}
	if _, err := a.StartOneShotSales(); err != nil {
		return err
	}
	if a.Seller.Pipeline.Session.HaltError() == nil {
		return errInService
	}
	if unsyncedCount := a.Seller.Pipeline.UnsyncedCount(); unsyncedCount > 0 {
		return station.Errorf(station.CodeNeedsLedger,
			"%d entries of this data directory are not in the ledger yet; join again when it answers", unsyncedCount)
	}
	return nil
}
