package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"wicket/station"
	"wicket/station/batch"
	"wicket/store/sqldb"
)

// maxQueriesPerUnion is how many order queries share one statement.
// With their archive queries they are twice as many, which is within SQLite's limit on the members of a union.
const maxQueriesPerUnion = 200

// FindOrders returns the orders that match query, newest first, with their tickets and payments.
// Changes are decided on a query that identifies its order, so that one waits for no search and never uses a replica.
func (l *Ledger) FindOrders(ctx context.Context, query station.OrderQuery) ([]station.Order, error) {
	switch {
	case query.ID != 0 || query.Ticket != 0 || query.Code != "":
		return findInBatch(ctx, &l.lookups, query)
	case query.Phone != "" || query.Name != "" || query.Tail != "" || query.Seller == "":
		return findInBatch(ctx, &l.searches, query)
	}
	// The seller has no index, so this query may be slow and must not delay a batch.
	results, err := l.searchOrders(ctx, []station.OrderQuery{query})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// findInBatch runs query in a batch. If that needs an unreachable shard, query runs again alone, because it may not.
func findInBatch(
	ctx context.Context, batcher *batch.Batcher[orderRequest, []station.Order], query station.OrderQuery,
) ([]station.Order, error) {
	request := orderRequest{ctx: ctx, query: query}
	orders, err := batcher.Do(request)
	if !isShardError(err) {
		return orders, err
	}
	results, err := batcher.Run([]orderRequest{request})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// orderRequest is a call of FindOrders that is waiting for its batch.
type orderRequest struct {
	ctx   context.Context
	query station.OrderQuery
}

// newBatchRunner adapts runQueries to batch.Batcher. A batch is cancelled once all of its requests are.
func newBatchRunner(
	runQueries func(context.Context, []station.OrderQuery) ([][]station.Order, error),
) func([]orderRequest) ([][]station.Order, error) {
	return func(requests []orderRequest) ([][]station.Order, error) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		var cancelledCount atomic.Int64
		onRequestCancelled := func() {
			if int(cancelledCount.Add(1)) == len(requests) {
				cancel()
			}
		}
		queries := make([]station.OrderQuery, len(requests))
		for i, request := range requests {
			queries[i] = request.query
			stop := context.AfterFunc(request.ctx, onRequestCancelled)
			defer stop()
		}
		return runQueries(ctx, queries)
	}
}

// lookUpOrders runs queries on the primary.
func (l *Ledger) lookUpOrders(ctx context.Context, queries []station.OrderQuery) ([][]station.Order, error) {
	return l.runOrderQueries(ctx, l.reader, queries)
}

// searchOrders runs queries on the replica if it can.
func (l *Ledger) searchOrders(ctx context.Context, queries []station.OrderQuery) ([][]station.Order, error) {
	return l.queryPreferringReplica(ctx, func(db sqldb.Querier) ([][]station.Order, error) {
		return l.runOrderQueries(ctx, db, queries)
	})
}

// runOrderQueries returns the orders of each of queries. All of them share a few statements.
func (l *Ledger) runOrderQueries(
	ctx context.Context, db sqldb.Querier, queries []station.OrderQuery,
) ([][]station.Order, error) {
	searchDB := db
	if guard, hasGuard := findLookupGuard(queries[0]); hasGuard && len(queries) == 1 {
		searchDB = guardedQuerier{db, guard}
	}
	idsByQuery, err := l.findOrderIDs(ctx, searchDB, queries)
	if err != nil {
		return nil, err
	}
	orders, err := loadOrderSet(ctx, db, slices.Concat(idsByQuery...))
	if err != nil {
		return nil, err
	}
	results := make([][]station.Order, len(queries))
	for i, ids := range idsByQuery {
		results[i] = orders.copyOrders(ids)
	}
	return results, nil
}

// findOrderIDs returns the IDs of the orders of each of queries, newest first.
func (l *Ledger) findOrderIDs(
	ctx context.Context, db sqldb.Querier, queries []station.OrderQuery,
) ([][]station.OrderID, error) {
	type matchRow struct {
		queryIndex int
		id         station.OrderID
	}
	fields := func(row *matchRow) []any { return []any{&row.queryIndex, &row.id} }
	idsByQuery := make([][]station.OrderID, len(queries))
	for start := 0; start < len(queries); start += maxQueriesPerUnion {
		var members []string
		var args []any
		for i := start; i < min(start+maxQueriesPerUnion, len(queries)); i++ {
			for _, search := range buildOrderSearches(queries[i]) {
				members = append(members, l.dialect.unionMemberPrefix+"("+search.buildSQL(i)+")")
				args = append(args, search.args...)
			}
		}
		for row, err := range sqldb.ScanRows(ctx, db, fields, strings.Join(members, " UNION ALL "), args...) {
			if err != nil {
				return nil, fmt.Errorf("search orders: %w", err)
			}
			idsByQuery[row.queryIndex] = append(idsByQuery[row.queryIndex], row.id)
		}
	}
	for i, ids := range idsByQuery {
		slices.SortFunc(ids, func(a, b station.OrderID) int { return cmp.Compare(b, a) })
		idsByQuery[i] = ids[:min(len(ids), queries[i].Limit)]
	}
	return idsByQuery, nil
}
