package admin

import (
	"context"
	"crypto/rand"
	"errors"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
)

// releaseRevokedSeller ends the holds of a seller whose tokens have just been revoked.
func (s *Service) releaseRevokedSeller(ctx context.Context, seller string) error {
	_, err := s.client.ReleaseSellerHolds(ctx, station.NewSellerTag(seller))
	if err != nil && !errors.Is(err, client.ErrCacheHoldsUnknown) { // the terminals retry when Redis is back
		return station.Errorf(
			station.CodeBusy,
			"the tokens are revoked, but the seller's holds remain (%v); they expire by themselves",
			err,
		)
	}
	return nil
}

// AddToken creates a token for use at a terminal, and returns its secret.
func (s *Service) AddToken(
	ctx context.Context,
	actor station.Actor,
	terminal station.Terminal,
	seller, carrier string,
) (string, error) {
	seller, err := station.CleanName("name", seller)
	if err != nil {
		return "", err
	}
	if seller == "" {
		return "", station.Errorf(station.CodeInvalid, "a token needs its seller's name")
	}
	carrier, err = s.Queries.ResolveCarrier(ctx, carrier)
	if err != nil {
		return "", err
	}
	token := station.Token{Seller: seller, Carrier: carrier, Added: s.Now()}
	if terminal.Kind != station.TerminalChannel {
		token.Terminal = terminal.ID
	}
	secret := "wk_" + rand.Text()
	return secret, s.UpdateCatalog(ctx, actor, func(_ *catalog.Catalog, tx *Tx) error {
		tx.Put(station.NewRecord(station.RecordToken, station.NewTokenRecordID(secret), token))
		tx.LogEvent(station.AuditEvent{Action: "token_add", Subject: seller, Detail: carrier})
		return nil
	})
}

// RevokeTokens removes every token of a seller, and releases its holds.
func (s *Service) RevokeTokens(ctx context.Context, actor station.Actor, seller string) error {
	err := s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		for id, token := range snapshot.Tokens {
			if token.Seller == seller {
				tx.Put(station.Record{Kind: station.RecordToken, ID: id})
			}
		}
		if len(tx.records) == 0 {
			return station.Errorf(
				station.CodeNotFound,
				"seller %q has no token; `wicket token list` lists them",
				seller,
			)
		}
		tx.LogEvent(station.AuditEvent{Action: "token_revoke", Subject: seller})
		return nil
	})
	if err != nil {
		return err
	}
	return s.releaseRevokedSeller(ctx, seller)
}
