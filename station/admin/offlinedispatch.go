package admin

import (
	"context"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/peer"
)

// spreadTimeout limits a supervisor's wait for the other terminals. It allows for a handshake with another station.
const spreadTimeout = 1500 * time.Millisecond

// canChangeOffline reports whether a change that failed with cause can be made as a station.OfflineChange.
// Nothing was committed in that case, because a commit without a response has station.CodeInDoubt.
func (s *Service) canChangeOffline(cause error) bool {
	return station.GetErrorCode(cause) == station.CodeNeedsLedger && s.client.Terminal.ID != 0
}

// loadOfflineCatalog returns the catalog with all offline changes that are in reach.
func (s *Service) loadOfflineCatalog(ctx context.Context) (*catalog.Catalog, error) {
	if err := s.client.LoadOfflineChanges(ctx); err != nil {
		return nil, err
	}
	s.client.ExchangeOfflineChanges(ctx, s.client.ListNearbyPeers())
	snapshot := s.Catalog()
	if snapshot.Terminal(s.client.Terminal.ID).Retired {
		return nil, station.NewNeedsLedgerError()
	}
	return snapshot, nil
}

// findOfflineDeparture returns the departure id with the offline changes in reach, if it can still be changed.
func (s *Service) findOfflineDeparture(ctx context.Context, id station.DepartureID) (*station.Departure, error) {
	snapshot, err := s.loadOfflineCatalog(ctx)
	if err != nil {
		return nil, err
	}
	departure, err := findUnfinishedDeparture(snapshot, id, s.Now())
	if err != nil {
		return nil, err
	}
	return departure, departure.CheckNotCancelled()
}

// recordOfflineStage is RecordStage without the ledger.
func (s *Service) recordOfflineStage(
	ctx context.Context, actor station.Actor, id station.DepartureID, request StageChange,
) (DispatchResult, error) {
	departure, err := s.findOfflineDeparture(ctx, id)
	if err != nil {
		return DispatchResult{}, err
	}
	call, at, err := request.resolve(s.Catalog(), actor, departure, s.Now())
	if err != nil {
		return DispatchResult{}, err
	}
	var crew station.Departure
	if err := setCrew(&crew, request.Vehicle, request.Driver); err != nil {
		return DispatchResult{}, err
	}
	change := s.newOfflineChange(actor, stageActions[request.Stage], id)
	change.Stage = &station.OfflineStage{
		Stage: request.Stage, Call: call, At: at, Vehicle: crew.Vehicle, Driver: crew.Driver,
	}
	updated, _ := change.Apply(departure)
	return s.publishOfflineChange(ctx, change, updated)
}

// updateDispatchState is updateDeparture for a change that can also be made offline.
func (s *Service) updateDispatchState(
	ctx context.Context, actor station.Actor, id station.DepartureID, action string, edit func(*station.Departure),
) (DispatchResult, error) {
	result, err := s.updateDeparture(ctx, actor, id, action, func(u *departureUpdate) (string, error) {
		err := u.CheckNotCancelled()
		edit(u.Departure)
		return describeDispatch(action, u.Departure), err
	})
	if !s.canChangeOffline(err) {
		return result, err
	}
	departure, err := s.findOfflineDeparture(ctx, id)
	if err != nil {
		return DispatchResult{}, err
	}
	updated := departure.Clone()
	edit(updated)
	change := s.newOfflineChange(actor, action, id)
	change.Before = departure.GetDispatchState()
	change.After = updated.GetDispatchState()
	return s.publishOfflineChange(ctx, change, updated)
}

// describeDispatch returns the audit log's detail of action, after which the departure is updated.
func describeDispatch(action string, updated *station.Departure) string {
	switch action {
	case station.ActionDepartureDelay:
		return station.FormatDelay(updated.Delay)
	case station.ActionExtraBus:
		return describeVehicle(updated)
	}
	return ""
}

// addOfflineExtraBus adds an extra bus whose seats are all allotted to one terminal.
func (s *Service) addOfflineExtraBus(
	ctx context.Context, actor station.Actor, request ExtraBus,
) (DispatchResult, error) {
	snapshot, err := s.loadOfflineCatalog(ctx)
	if err != nil {
		return DispatchResult{}, err
	}
	extra, err := s.planExtraBus(snapshot, actor, request)
	if err != nil {
		return DispatchResult{}, err
	}
	extra.ID, err = snapshot.NextOfflineID(extra.ID.Date(), s.client.Terminal.ID)
	if err != nil {
		return DispatchResult{}, err
	}
	holder, err := s.selectHolder(ctx, snapshot, extra)
	if err != nil {
		return DispatchResult{}, err
	}
	change := s.newOfflineChange(actor, station.ActionExtraBus, extra.ID)
	change.ExtraBus = &station.OfflineExtraBus{
		Departure:       extra,
		Holder:          holder,
		Lease:           station.NewLease(),
		ChildPlaceCount: snapshot.Rules.ChildPlaces(extra),
	}
	return s.publishOfflineChange(ctx, change, extra)
}

// selectHolder returns the terminal that gets the seats of extra. That is this one if it is running. Otherwise it
// is a running one nearby, preferably where the bus boards, or else this one again, which has them from its next start.
func (s *Service) selectHolder(
	ctx context.Context, snapshot *catalog.Catalog, extra *station.Departure,
) (station.TerminalID, error) {
	own := s.client.Terminal
	candidates := s.client.ListNearbyPeers()
	statuses := s.client.Peers.Probe(ctx, append(slices.Clone(candidates), own.ID))
	isRunning := func(id station.TerminalID) bool {
		_, isReachable := statuses[id]
		return isReachable
	}
	running := slices.DeleteFunc(candidates, func(id station.TerminalID) bool { return !isRunning(id) })
	boardingIndex := slices.IndexFunc(running, func(id station.TerminalID) bool {
		return snapshot.FindBoardingCall(extra, snapshot.Terminal(id).Station) >= 0
	})
	switch {
	case isRunning(own.ID) || len(running) == 0 && own.Kind.SellsOffline():
		return own.ID, nil
	case len(running) == 0:
		return 0, station.Errorf(station.CodeNeedsLedger,
			"neither the ledger nor a window or kiosk is reachable; add the bus in a window's data directory")
	}
	return running[max(boardingIndex, 0)], nil
}

func (s *Service) newOfflineChange(actor station.Actor, action string, id station.DepartureID) *station.OfflineChange {
	change := &station.OfflineChange{
		ID:        station.EntryID(station.NewRandomID()),
		Metadata:  s.client.NewMetadata(s.client.Terminal.ID, actor),
		Order:     s.Now().UnixMicro(),
		Action:    action,
		Departure: id,
	}
	for _, known := range s.Catalog().ListOfflineChanges() {
		change.Order = max(change.Order, known.Order+1)
	}
	return change
}

// publishOfflineChange makes change durable, and gives it to every terminal in reach. updated is its result.
func (s *Service) publishOfflineChange(
	ctx context.Context, change *station.OfflineChange, updated *station.Departure,
) (DispatchResult, error) {
	if err := s.client.AddOfflineChanges(ctx, change); err != nil {
		return DispatchResult{}, err
	}
	peers := s.client.Peers.List(func(station.Terminal) bool { return true })
	terminals := []station.TerminalID{s.client.Terminal.ID} // Another process may be selling from this data directory.
	for _, info := range peers {
		terminals = append(terminals, info.ID)
	}
	ctx, cancel := context.WithTimeout(ctx, spreadTimeout)
	defer cancel()
	reached := s.client.ExchangeOfflineChanges(ctx, terminals)

	result := DispatchResult{Departure: updated, IsOffline: true}
	isUninformed := func(info peer.Info) bool {
		return !slices.Contains(reached, info.ID) && s.Catalog().FindBoardingCall(updated, info.Station) >= 0
	}
	for _, info := range peers {
		if change.ExtraBus == nil && isUninformed(info) {
			result.UnreachableTerminals = append(result.UnreachableTerminals, info.Name)
		}
	}
	return result, nil
}
