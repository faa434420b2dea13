package pos

import (
	"context"

	"wicket/station/query"
)

// CheckReadiness returns what this terminal could sell, with the peers that respond now, if the servers failed.
// It reports false for a terminal that has no servers, or never sells without them.
func (s *Service) CheckReadiness(ctx context.Context) (query.Readiness, bool) {
	if !s.canSellOffline() {
		return query.Readiness{}, false
	}
	return s.Queries.CheckReadiness(ctx, s.Terminal, s.inventory.CountSeatsByDate()), true
}
