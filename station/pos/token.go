package pos

import (
	"context"

	"wicket/station"
)

// Authenticate returns the token with secret, if it is valid at this terminal.
func (s *Service) Authenticate(ctx context.Context, secret string) (station.Token, error) {
	id := station.NewTokenRecordID(secret)
	token, found := s.Catalog().Tokens[id]
	if !found && secret != "" && s.refreshLimiter.Allow() {
		_ = s.client.PollCatalog(ctx) // The token may be newer than the cached catalog.
		token, found = s.Catalog().Tokens[id]
	}
	isForAllChannels := token.Terminal == 0 && s.Terminal.Kind == station.TerminalChannel
	if !found || token.Terminal != s.Terminal.ID && !isForAllChannels {
		return station.Token{}, station.Errorf(station.CodeUnauthorized,
			"this token is not good here; make one with `wicket token add`")
	}
	return token, nil
}
