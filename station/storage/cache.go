package storage

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// SharedCache is the volatile state that terminals share in Redis: counters, holds and a copy of the claims.
// The ledger checks everything that comes from it, so a wrong response costs a retry and breaks no guarantee.
type SharedCache interface {
	// Allocate serves each of requests completely or not at all. It allocates numbers only after the seats.
	Allocate(ctx context.Context, now time.Time, requests []AllocateRequest) ([]AllocateResult, error)
	// ReloadClaims replaces the cached claims on departures with claims, which are the ledger's.
	// It keeps the claims that only the cache has (holds and sales in flight), and returns them.
	ReloadClaims(
		ctx context.Context, now time.Time, departures []station.DepartureID, claims []station.Claim,
	) ([]station.Claim, error)
	// ListHolds returns the holds on departures, including expired ones.
	ListHolds(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error)
	// ListSellerHolds adds added to the index of the seller with tag, and returns a claim for each seat it holds.
	ListSellerHolds(
		ctx context.Context, now time.Time, tag station.SellerTag, added []station.Claim,
	) ([]station.Claim, error)
	// MirrorClaims copies changes that the ledger has committed, and ends the holds among removed.
	MirrorClaims(ctx context.Context, removed, added []station.Claim) error
	// ReturnNumbers makes numbers that were allocated and not used available to the next sales.
	ReturnNumbers(ctx context.Context, numbers []station.TicketNumber) error
	// GetCounter returns the ticket counter, or zero if it is missing or malformed.
	GetCounter(ctx context.Context) (station.TicketNumber, error)
	// RepairCounter sets the ticket counter to floor, unless it is an integer in [floor, ceiling].
	RepairCounter(ctx context.Context, floor, ceiling station.TicketNumber) (CounterRepair, error)
	// RepairCursor does the same for the cursor of pool.
	RepairCursor(ctx context.Context, pool station.CodePool, floor, ceiling int) error
}

// SellingClaimTTL is how long the seats of a sale in flight survive a ReloadClaims.
const SellingClaimTTL = 2 * time.Second

// AllocateRequest asks for the resources that one sale or hold still needs.
type AllocateRequest struct {
	Claim         station.Claim // the template of the claim on each allocated seat
	Candidates    []seating.Candidates
	ConfirmedHold int64 // the token of a hold that ends, and whose seats count as free
	NumberCount   int
	OrderDay      station.Date     // if not zero, allocate from this day's order sequence
	Pool          station.CodePool // if not zero, allocate an index in this pool

	MaxCounter station.TicketNumber // a higher counter gives FailureNoCounter
	MaxCursor  int                  // a higher cursor of Pool gives FailureNoCursor
}

// AllocateFailure says why an AllocateRequest got nothing. The values are the replies of a Redis script.
type AllocateFailure string

// The failures of an AllocateRequest.
const (
	FailureNoSeats   AllocateFailure = "seats" // too few candidates are free, or the departure is not loaded
	FailureNoCounter AllocateFailure = "counter"
	FailureNoCursor  AllocateFailure = "cursor"
)

// AllocateResult is the response to an AllocateRequest.
type AllocateResult struct {
	Failure   AllocateFailure // empty on success
	Seats     []station.Seat
	Numbers   []station.TicketNumber
	Sequence  uint32
	PoolIndex int
}
