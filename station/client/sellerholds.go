package client

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/seating"
)

// ErrCacheHoldsUnknown accompanies a result that lacks the holds in the shared cache.
var ErrCacheHoldsUnknown = fmt.Errorf("list the holds in Redis: %w", station.ErrUnreachable)

// ListSellerHolds indexes added in the shared cache, and returns a claim for each seat that the seller
// with tag holds there or in the ledger. With ErrCacheHoldsUnknown it returns the ledger's claims.
func (c *Client) ListSellerHolds(
	ctx context.Context, tag station.SellerTag, added []station.Claim,
) ([]station.Claim, error) {
	cacheClaims, cacheErr := c.Cache.ListSellerHolds(ctx, c.Now(), tag, added)
	claims, err := c.Ledger.ListSellerHolds(ctx, c.Now(), tag)
	if err != nil {
		return nil, station.WrapError("list the holds in the ledger", err)
	}
	if cacheErr != nil && !c.IsStandalone() {
		return claims, ErrCacheHoldsUnknown
	}
	return append(claims, cacheClaims...), nil
}

// ReleaseSellerHolds ends the holds of the seller with tag in the shared cache and the ledger, and returns them.
func (c *Client) ReleaseSellerHolds(ctx context.Context, tag station.SellerTag) ([]station.Claim, error) {
	claims, listErr := c.ListSellerHolds(ctx, tag, nil)
	// Its reservations stay, because their buyers can still pay at a window.
	claims = slices.DeleteFunc(claims, func(claim station.Claim) bool { return claim.Kind != station.ClaimHeld })
	var ledgerClaims []station.Claim
	for i := range claims {
		claims[i].Legs = seating.AllLegs
		if !claims[i].InRedis {
			ledgerClaims = append(ledgerClaims, claims[i])
		}
	}
	if len(ledgerClaims) > 0 {
		if err := c.Ledger.UpdateHolds(ctx, ledgerClaims, nil); err != nil {
			return nil, station.WrapError("delete the holds in the ledger", err)
		}
	}
	c.MirrorClaims(claims, nil)
	return claims, listErr
}
