package client

import (
	"context"
	"errors"
	"slices"
	"sync"

	"wicket/station"
	"wicket/station/peer"
)

// changeExchange is both the request and the response of an exchange of offline changes.
type changeExchange struct {
	// IDs are, in a request, those of the caller's changes. In a response, they are those of them that the peer lacks.
	IDs []station.EntryID `json:"ids,omitempty"`
	// Changes are those that the other side lacks.
	Changes []*station.OfflineChange `json:"changes,omitempty"`
}

const changeExchangeRoute peer.Route[changeExchange, changeExchange] = "dispatch/exchange"

// ServeOfflineChanges serves the exchanges of other terminals, and of this data directory's
// other processes. It calls onChange before it responds to one that brought changes.
func (c *Client) ServeOfflineChanges(onChange func() error) {
	c.Peers.Handle(changeExchangeRoute,
		func(_ context.Context, _ station.Terminal, request changeExchange) (changeExchange, error) {
			if err := c.AddOfflineChanges(c.ctx, request.Changes...); err != nil {
				return changeExchange{}, err
			}
			if len(request.Changes) > 0 {
				// Another process of this data directory has stored its change already.
				if err := errors.Join(c.LoadOfflineChanges(c.ctx), onChange()); err != nil {
					return changeExchange{}, err
				}
			}
			return changeExchange{
				IDs: slices.DeleteFunc(slices.Clone(request.IDs), c.hasOfflineChange),
				Changes: c.filterOfflineChanges(
					func(id station.EntryID) bool { return !slices.Contains(request.IDs, id) },
				),
			}, nil
		})
}

// ExchangeOfflineChanges gives each of terminals the offline changes that it lacks, and takes those that it has.
// It returns the terminals that have all of this one's afterwards.
func (c *Client) ExchangeOfflineChanges(ctx context.Context, terminals []station.TerminalID) []station.TerminalID {
	var reached []station.TerminalID
	var mu sync.Mutex
	var exchanges sync.WaitGroup
	for _, terminal := range terminals {
		exchanges.Go(func() {
			if c.exchangeWith(ctx, terminal) != nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			reached = append(reached, terminal)
		})
	}
	exchanges.Wait()
	return reached
}

func (c *Client) exchangeWith(ctx context.Context, terminal station.TerminalID) error {
	var request changeExchange
	for _, change := range c.Catalog().ListOfflineChanges() {
		request.IDs = append(request.IDs, change.ID)
	}
	response, err := c.Peers.Call(ctx, terminal, changeExchangeRoute, request)
	if err != nil {
		return err
	}
	if err := c.AddOfflineChanges(c.ctx, response.Changes...); err != nil || len(response.IDs) == 0 {
		return err
	}
	request.Changes = c.filterOfflineChanges(func(id station.EntryID) bool { return slices.Contains(response.IDs, id) })
	_, err = c.Peers.Call(ctx, terminal, changeExchangeRoute, request)
	return err
}

func (c *Client) filterOfflineChanges(isMatch func(station.EntryID) bool) []*station.OfflineChange {
	return slices.DeleteFunc(slices.Clone(c.Catalog().ListOfflineChanges()), func(change *station.OfflineChange) bool {
		return !isMatch(change.ID)
	})
}

// ListNearbyPeers returns the terminals of this station that have ever served calls, reachable or not.
// A terminal without a station gets those of all stations.
func (c *Client) ListNearbyPeers() []station.TerminalID {
	if c.Terminal.ID == 0 {
		return nil
	}
	var terminals []station.TerminalID
	for _, info := range c.Peers.List(c.isNearby) {
		terminals = append(terminals, info.ID)
	}
	return terminals
}

func (c *Client) isNearby(terminal station.Terminal) bool {
	return c.Terminal.Station == "" || terminal.Station == c.Terminal.Station
}
