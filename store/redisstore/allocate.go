package redisstore

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/storage"
)

const (
	// argsPerRequest is ARGS_PER_REQUEST in allocate.lua.
	argsPerRequest = 12
	// maxCandidateLists is the number of seating.Candidates that a request has room for.
	maxCandidateLists = 2
)

// Allocate serves each of requests completely or not at all, in one script call.
func (s *Store) Allocate(
	ctx context.Context, now time.Time, requests []storage.AllocateRequest,
) ([]storage.AllocateResult, error) {
	keys := &keyList{keys: []string{s.counterKey(), s.returnedNumbersKey()}}
	args := make([]any, 0, 1+argsPerRequest*len(requests))
	args = append(args, now.UnixMilli())
	for i := range requests {
		args = s.appendRequestArgs(args, keys, &requests[i])
	}
	replies, err := s.runScript(ctx, allocateScript, keys.keys, args...)
	if err != nil {
		return nil, fmt.Errorf("allocate seats and numbers: %w", err)
	}
	results := make([]storage.AllocateResult, len(requests))
	for i, reply := range replies {
		results[i], err = parseAllocateResult(&requests[i], reply)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// appendRequestArgs appends request to args in the order that allocate.lua describes, and adds its keys to keys.
func (s *Store) appendRequestArgs(args []any, keys *keyList, request *storage.AllocateRequest) []any {
	var seatsKeyIndex, sequenceKeyIndex, cursorKeyIndex int // zero if not requested
	if len(request.Candidates) > 0 {
		seatsKeyIndex = s.addDepartureKeys(keys, request.Claim.Departure)
	}
	if request.OrderDay != 0 {
		sequenceKeyIndex = keys.addKey(s.orderSequenceKey(request.OrderDay))
	}
	if request.Pool != 0 {
		cursorKeyIndex = keys.addKey(s.poolCursorKey(request.Pool))
	}
	var candidates [maxCandidateLists]seating.Candidates
	copy(candidates[:], request.Candidates)
	return append(args,
		seatsKeyIndex, formatClaim(request.Claim), request.ConfirmedHold,
		candidates[0].Count, formatSeats(candidates[0].Seats),
		candidates[1].Count, formatSeats(candidates[1].Seats),
		request.NumberCount, sequenceKeyIndex, cursorKeyIndex,
		int64(request.MaxCounter), request.MaxCursor)
}

// parseAllocateResult parses the reply of allocate.lua to request.
func parseAllocateResult(request *storage.AllocateRequest, reply string) (storage.AllocateResult, error) {
	switch failure := storage.AllocateFailure(reply); failure {
	case storage.FailureNoSeats, storage.FailureNoCounter, storage.FailureNoCursor:
		return storage.AllocateResult{Failure: failure}, nil
	}
	fields, err := parseIntegers(reply)
	if err != nil {
		return storage.AllocateResult{}, err
	}
	seatCount := 0
	for _, candidates := range request.Candidates {
		seatCount += candidates.Count
	}
	result := storage.AllocateResult{Sequence: uint32(fields[0]), PoolIndex: int(fields[1])}
	for i, field := range fields[2:] {
		switch {
		case i < seatCount:
			result.Seats = append(result.Seats, station.Seat(field))
		case field < 1 || field > int64(station.LastTicketNumber):
			return storage.AllocateResult{}, fmt.Errorf("redis allocated the invalid ticket number %d", field)
		default:
			result.Numbers = append(result.Numbers, station.TicketNumber(field))
		}
	}
	return result, nil
}

// ReturnNumbers makes numbers, which were allocated and not used, available to the next sales.
func (s *Store) ReturnNumbers(ctx context.Context, numbers []station.TicketNumber) error {
	members := make([]redis.Z, len(numbers))
	for i, number := range numbers {
		members[i] = redis.Z{Score: float64(number), Member: int64(number)}
	}
	_, err := callInterruptibly(ctx, func() (int64, error) {
		return s.client.ZAdd(ctx, s.returnedNumbersKey(), members...).Result()
	})
	return station.WrapError("return unused numbers", err)
}
