package query

import (
	"context"
	"errors"
)

// FollowCatalog is RefreshCatalog for a process that runs beside a selling one.
// Without the ledger, it also takes what that process downloaded before the outage.
func (s *Service) FollowCatalog(ctx context.Context) error {
	err := s.RefreshCatalog(ctx)
	if err == nil {
		return nil
	}
	return errors.Join(err, s.client.AdoptJournalCatalog(ctx))
}
