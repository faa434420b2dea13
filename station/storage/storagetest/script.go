// Package storagetest has a scripted, in-memory ledger, shared cache and journal, and wires the real sale path
// on them. Its tests run in a testing/synctest bubble, so they need no server and no real time.
//
// The stores implement only the methods that the sale path calls. A call of any other method panics.
package storagetest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Method identifies a method of a store, as "Store.Method".
type Method string

// The ledger's methods.
const (
	LedgerPing                Method = "Ledger.Ping"
	LedgerApply               Method = "Ledger.Apply"
	LedgerBeginRecovery       Method = "Ledger.BeginRecovery"
	LedgerFilterRegistered    Method = "Ledger.FilterRegistered"
	LedgerFindBlockStart      Method = "Ledger.FindBlockStart"
	LedgerFindEntriesByKey    Method = "Ledger.FindEntriesByKey"
	LedgerFindOrders          Method = "Ledger.FindOrders"
	LedgerGetCounterFloor     Method = "Ledger.GetCounterFloor"
	LedgerGetLastPoolIndex    Method = "Ledger.GetLastPoolIndex"
	LedgerGetServerTime       Method = "Ledger.GetServerTime"
	LedgerGetStatus           Method = "Ledger.GetStatus"
	LedgerListClaims          Method = "Ledger.ListClaims"
	LedgerListHeartbeats      Method = "Ledger.ListHeartbeats"
	LedgerListRecords         Method = "Ledger.ListRecords"
	LedgerReadCounterEvidence Method = "Ledger.ReadCounterEvidence"
	LedgerRequestRelease      Method = "Ledger.RequestRelease"
	LedgerSaveHeartbeat       Method = "Ledger.SaveHeartbeat"
	LedgerUpdateCatalog       Method = "Ledger.UpdateCatalog"
	LedgerUpdateHolds         Method = "Ledger.UpdateHolds"
)

// The shared cache's methods.
const (
	CachePing          Method = "Cache.Ping"
	CacheAllocate      Method = "Cache.Allocate"
	CacheMirrorClaims  Method = "Cache.MirrorClaims"
	CacheReloadClaims  Method = "Cache.ReloadClaims"
	CacheRepairCounter Method = "Cache.RepairCounter"
	CacheRepairCursor  Method = "Cache.RepairCursor"
	CacheReturnNumbers Method = "Cache.ReturnNumbers"
)

// JournalWrite is the journal's only scripted method. Its reads always succeed, and are not recorded.
const JournalWrite Method = "Journal.Write"

// AllLedgerMethods and AllCacheMethods match every method of one store. They are valid only for Script.SetDefault.
const (
	AllLedgerMethods Method = "Ledger"
	AllCacheMethods  Method = "Cache"
)

// ErrConnection is the error of a broken connection. It proves nothing about the call's result.
var ErrConnection = errors.New("connection reset")

// Response decides the result of one call. execute runs the store's implementation, and returns its error.
type Response func(ctx context.Context, execute func() error) error

// Execute is the Response of a healthy store.
func Execute(_ context.Context, execute func() error) error { return execute() }

// Ignore reports success, and does not execute the call.
func Ignore(context.Context, func() error) error { return nil }

// LoseRequest fails with ErrConnection, and does not execute the call.
func LoseRequest(context.Context, func() error) error { return ErrConnection }

// LoseResponse executes the call, and then fails with ErrConnection.
func LoseResponse(_ context.Context, execute func() error) error {
	_ = execute()
	return ErrConnection
}

// Hang blocks until ctx ends, and does not execute the call.
func Hang(ctx context.Context, _ func() error) error {
	<-ctx.Done()
	return ctx.Err()
}

// Fail returns a Response that fails with err, and does not execute the call.
func Fail(err error) Response {
	return func(context.Context, func() error) error { return err }
}

// Delay returns a Response that executes the call after duration, unless ctx ends first.
func Delay(duration time.Duration) Response {
	return func(ctx context.Context, execute func() error) error {
		return executeAfter(ctx, time.After(duration), execute)
	}
}

func executeAfter[T any](ctx context.Context, signal <-chan T, execute func() error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-signal:
		return execute()
	}
}

// Script records the calls of the stores that share it, and chooses the Response to each.
// The zero value executes every call. It is safe for concurrent use.
type Script struct {
	// ProgressCount is that of the ledger's link. A test raises it to simulate a slow transfer.
	ProgressCount atomic.Int64

	mu       sync.Mutex
	calls    []call
	queues   map[Method][]Response
	defaults map[Method]Response
}

type call struct {
	method   Method
	argument any
}

// Enqueue sets the responses to the next calls of method, one for each call.
func (s *Script) Enqueue(method Method, responses ...Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queues == nil {
		s.queues = map[Method][]Response{}
	}
	s.queues[method] = append(s.queues[method], responses...)
}

// BlockNext enqueues a response to method that executes the call once unblock is called.
func (s *Script) BlockNext(method Method) (unblock func()) {
	unblocked := make(chan struct{})
	s.Enqueue(method, func(ctx context.Context, execute func() error) error {
		return executeAfter(ctx, unblocked, execute)
	})
	return func() { close(unblocked) }
}

// SetDefault sets the response to the calls of method for which none is enqueued.
func (s *Script) SetDefault(method Method, response Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.defaults == nil {
		s.defaults = map[Method]Response{}
	}
	s.defaults[method] = response
}

// ClearCalls deletes the record of the calls so far.
func (s *Script) ClearCalls() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = nil
}

// ListCalls returns the method of each recorded call, in the order that the calls began.
func (s *Script) ListCalls() []Method {
	s.mu.Lock()
	defer s.mu.Unlock()
	var methods []Method
	for _, recorded := range s.calls {
		methods = append(methods, recorded.method)
	}
	return methods
}

// CountCalls returns the number of recorded calls of method.
func (s *Script) CountCalls(method Method) int {
	return len(slices.DeleteFunc(s.ListCalls(), func(other Method) bool { return other != method }))
}

// Call records a call of method, and returns the result of its Response. execute is the call's implementation.
func (s *Script) Call(ctx context.Context, method Method, argument any, execute func() error) error {
	return s.recordCall(method, argument)(ctx, execute)
}

// query is Call for a read, or a write that cannot be rejected. It holds mu while execute runs.
func (s *Script) query[T any](ctx context.Context, method Method, mu *sync.Mutex, execute func() T) (T, error) {
	var result T
	err := s.Call(ctx, method, nil, func() error {
		mu.Lock()
		defer mu.Unlock()
		result = execute()
		return nil
	})
	if err != nil {
		var zero T
		return zero, err
	}
	return result, nil
}

// update is query for a call without a result.
func (s *Script) update(ctx context.Context, method Method, mu *sync.Mutex, execute func()) error {
	_, err := s.query(ctx, method, mu, func() struct{} {
		execute()
		return struct{}{}
	})
	return err
}

func (s *Script) recordCall(method Method, argument any) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call{method: method, argument: argument})
	if queue := s.queues[method]; len(queue) > 0 {
		s.queues[method] = queue[1:]
		return queue[0]
	}
	store, _, _ := strings.Cut(string(method), ".")
	for _, key := range []Method{method, Method(store)} {
		if response := s.defaults[key]; response != nil {
			return response
		}
	}
	return Execute
}

func (s *Script) listArguments[T any](method Method) []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	var arguments []T
	for _, recorded := range s.calls {
		if recorded.method == method {
			arguments = append(arguments, recorded.argument.(T))
		}
	}
	return arguments
}
