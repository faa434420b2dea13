package allocator

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/catalog"
	"wicket/station/client"
)

// holdQuotas enforces the rule seller_hold_seats. A hold is first taken and indexed, and then counted together with
// the seller's holds in every store. Of two concurrent holds on different terminals, at least one count has both,
// so acknowledged holds never exceed the limit. Sales do no work for this: a count skips the holds that have ended.
type holdQuotas struct {
	mu       sync.Mutex
	bySeller map[string]*sellerQuota
}

// sellerQuota is a terminal's estimate of one seller's holds. It rejects most excess holds before they take seats.
type sellerQuota struct {
	counted   seatsByToken // the last count, which is shared and read-only
	inFlight  seatsByToken
	usesToken bool // its holds end when it has no token left
}

// seatsByToken is the seat count of each hold.
type seatsByToken map[int64]int

func (s seatsByToken) sum() int {
	total := 0
	for _, seatCount := range s {
		total += seatCount
	}
	return total
}

type holdCountRequest struct {
	tag       station.SellerTag
	added     []station.Claim // a new hold in the shared cache, to be indexed first
	hasLedger bool            // false offline, where only the allotment is counted
}

// reserve records the hold with token as in flight, unless the estimate with it would exceed limit.
func (q *holdQuotas) reserve(params HoldParams, token int64, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bySeller == nil {
		q.bySeller = map[string]*sellerQuota{}
	}
	quota := q.bySeller[params.Seller]
	if quota == nil {
		quota = &sellerQuota{inFlight: seatsByToken{}}
		q.bySeller[params.Seller] = quota
	}
	quota.usesToken = quota.usesToken || params.UsesToken
	total := params.Seats.SeatCount + quota.counted.sum()
	for otherToken, seatCount := range quota.inFlight {
		if _, isCounted := quota.counted[otherToken]; !isCounted {
			total += seatCount
		}
	}
	if total > limit {
		return false
	}
	quota.inFlight[token] = params.Seats.SeatCount
	return true
}

// update calls change with the quota of seller, if it has one.
func (q *holdQuotas) update(seller string, change func(*sellerQuota)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if quota := q.bySeller[seller]; quota != nil {
		change(quota)
	}
}

// takeRevoked returns the sellers that held seats with a token, have none in snapshot,
// and have no hold in flight. Each is returned once, unless its usesToken is set again.
func (q *holdQuotas) takeRevoked(snapshot *catalog.Catalog) []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	var sellers []string
	for seller, quota := range q.bySeller {
		if quota.usesToken && len(quota.inFlight) == 0 && !snapshot.HasToken(seller) {
			quota.usesToken = false
			sellers = append(sellers, seller)
		}
	}
	return sellers
}

// holdWithinQuota takes the hold of allocation, and releases it if the seller then exceeds its limit.
func (a *Allocator) holdWithinQuota(params HoldParams, allocation *rideAllocation, mode station.Mode) error {
	limit := a.client.Catalog().Rules.SellerHoldSeats
	token := allocation.template.Owner
	request := holdCountRequest{tag: station.NewSellerTag(params.Seller), hasLedger: mode != station.ModeOffline}
	if !a.holdQuotas.reserve(params, token, limit) {
		// The estimate may include holds that have ended.
		if _, err := a.countHeldSeats(params.Seller, request); err != nil {
			return err
		}
		if !a.holdQuotas.reserve(params, token, limit) {
			return newHoldLimitError(limit)
		}
	}
	defer a.holdQuotas.update(params.Seller, func(quota *sellerQuota) { delete(quota.inFlight, token) })
	if err := allocation.takeHold(mode); err != nil {
		return err
	}
	if allocation.seats[0].InRedis {
		request.added = allocation.seats
	}
	heldCount, err := a.countHeldSeats(params.Seller, request)
	if err == nil && heldCount > limit {
		err = newHoldLimitError(limit)
	}
	if err != nil {
		_ = a.ReleaseHold(a.ctx, allocation.holdID()) // On failure the hold expires.
	}
	return err
}

func newHoldLimitError(limit int) error {
	return station.Errorf(station.CodeRateLimited,
		"a seller can hold at most %d seats at once (rule seller_hold_seats); sell or release some holds first", limit)
}

// countHeldSeats returns how many seats seller holds, and updates its estimate.
func (a *Allocator) countHeldSeats(seller string, request holdCountRequest) (int, error) {
	counted, err := a.holdCounter.Do(request)
	if err != nil {
		return 0, err
	}
	a.holdQuotas.update(seller, func(quota *sellerQuota) { quota.counted = counted })
	return counted.sum(), nil
}

// countHoldsBatch counts once for each seller, however many of its holds are waiting.
func (a *Allocator) countHoldsBatch(requests []holdCountRequest) ([]seatsByToken, error) {
	merged := map[station.SellerTag]holdCountRequest{}
	tags := make([]station.SellerTag, len(requests))
	for i, request := range requests {
		request.added = append(merged[request.tag].added, request.added...)
		request.hasLedger = request.hasLedger || merged[request.tag].hasLedger
		merged[request.tag] = request
		tags[i] = request.tag
	}
	counts := map[station.SellerTag]seatsByToken{}
	for tag, request := range merged {
		claims := a.inventory.ListSellerHolds(tag, a.client.Now())
		if request.hasLedger {
			shared, err := a.client.ListSellerHolds(a.ctx, tag, request.added)
			// The holds of an unreachable cache block no seat, so only a hold that was taken there needs it.
			if err != nil && (len(request.added) > 0 || !errors.Is(err, client.ErrCacheHoldsUnknown)) {
				return nil, err
			}
			claims = append(claims, shared...)
		}
		counts[tag] = seatsByToken{}
		for _, claim := range claims {
			counts[tag][claim.Owner]++
		}
	}
	return batch.MapResults(tags, counts), nil
}

// ReleaseRevokedHolds ends the holds of sellers whose tokens have been revoked. It covers what the
// revocation cannot reach: holds on the allotment, and those made before this terminal saw it.
func (a *Allocator) ReleaseRevokedHolds(ctx context.Context) error {
	var failures []error
	for _, seller := range a.holdQuotas.takeRevoked(a.client.Catalog()) {
		tag := station.NewSellerTag(seller)
		for _, claim := range a.inventory.ListSellerHolds(tag, a.client.Now()) {
			a.inventory.ReleaseHold(claim.Owner)
		}
		released, err := a.client.ReleaseSellerHolds(ctx, tag)
		a.seatCache.removeClaims(released)
		if err != nil {
			a.holdQuotas.update(seller, func(quota *sellerQuota) { quota.usesToken = true }) // The next call retries.
			failures = append(failures, fmt.Errorf("release the holds of seller %q: %w", seller, err))
		}
	}
	return errors.Join(failures...)
}
