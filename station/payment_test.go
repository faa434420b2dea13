package station

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSplitRefund_AddsUpWithinEachPayment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var paid []Payment
		for _, method := range PaymentMethods[:rapid.IntRange(1, len(PaymentMethods)).Draw(t, "methods")] {
			amount := Money(rapid.Int64Range(0, 9_999_999_999).Draw(t, "paid"))
			paid = append(paid, Payment{Method: method, Amount: amount})
		}
		amount := Money(rapid.Int64Range(0, int64(SumPayments(paid))).Draw(t, "refunded"))
		refunds := PaymentTerms{}.SplitRefund(paid, amount)
		require.Equal(t, -amount, SumPayments(refunds))
		for _, refund := range refunds {
			require.Negative(t, refund.Amount)
			require.LessOrEqual(t, -refund.Amount, paid[slices.Index(PaymentMethods, refund.Method)].Amount)
		}
	})
}
