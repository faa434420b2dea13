package station

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestStatementSet_OverlapAfterRestore(t *testing.T) {
	issuedAt := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	newRecord := func(id, basis StatementID, number StatementNumber) Record {
		statement := Statement{ID: id, Number: number, Carrier: "Blue", Basis: basis, IssuedAt: issuedAt}
		issuedAt = issuedAt.Add(time.Hour)
		return NewRecord(RecordStatement, statement.RecordID(), statement)
	}
	newSet := func(records ...Record) StatementSet {
		statements, err := NewStatementSet(records)
		require.NoError(t, err)
		return statements
	}
	// The ledger lost the paid statement 10, and statement 20 was issued before that was recovered.
	lost := newRecord(10, 0, 1)
	payment := StatementClosing{Statement: 10, State: StatementPaid, Reference: "TX1"}.Record()
	repeated := newRecord(20, 0, 1)

	statements := newSet(repeated, payment, lost)
	_, err := statements.Find("1")
	require.Equal(t, CodeNotFound, GetErrorCode(err))
	unpaid, err := statements.Find("1B")
	require.NoError(t, err)
	require.Equal(t, "000001b", unpaid.Label)
	require.ErrorContains(t, statements.CheckClosing(unpaid, StatementPaid, time.UTC), "overlap")
	require.NoError(t, statements.CheckClosing(unpaid, StatementCancelled, time.UTC))

	cancellation := StatementClosing{Statement: 20, State: StatementCancelled}.Record()
	require.False(t, newSet(lost, payment, repeated, cancellation).HasOverlap("blue"))
	correction := newRecord(30, ComputeBasis(statements), statements.GetNextNumber())
	require.False(t, newSet(lost, payment, repeated, correction).HasOverlap("blue"))

	samePayment := StatementClosing{Statement: 10, State: StatementPaid, Reference: "TX1"}.Record()
	otherPayment := StatementClosing{Statement: 10, State: StatementPaid, Reference: "TX2"}.Record()
	require.Equal(t, 1, newSet(lost, payment, samePayment)[0].CountPayments())
	require.Equal(t, 2, newSet(lost, payment, otherPayment)[0].CountPayments())
}
