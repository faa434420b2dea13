package station

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func newTestTerms(smallestCoin Money) PaymentTerms {
	terms := PaymentTerms{Currency: Currency{Code: "CHF", Digits: 2}, SmallestCoin: smallestCoin}
	for _, method := range PaymentMethods {
		terms.Methods = append(terms.Methods, MethodDefinition{ID: method, NeedsReference: method == MethodWallet})
	}
	return terms
}

func TestValidatePayments_CashRounding(t *testing.T) {
	const due = 10_03
	roundedCash := Payment{Method: MethodCash, Amount: 10_05, Rounding: 2}
	card := Payment{Method: MethodCard, Amount: 5_01}
	for name, test := range map[string]struct{ offered, expected []Payment }{
		"no amount":        {[]Payment{{Method: MethodCash}}, []Payment{roundedCash}},
		"before rounding":  {[]Payment{{Method: MethodCash, Amount: due}}, []Payment{roundedCash}},
		"after rounding":   {[]Payment{{Method: "Cash", Amount: 10_05}}, []Payment{roundedCash}},
		"another multiple": {[]Payment{{Method: MethodCash, Amount: 10_00}}, nil},
		"card":             {[]Payment{{Method: MethodCard}}, []Payment{{Method: MethodCard, Amount: due}}},
		"rounded card":     {[]Payment{{Method: MethodCard, Amount: 10_05}}, nil},
		"no reference":     {[]Payment{{Method: MethodWallet}}, nil},
		"split": {
			[]Payment{card, {Method: MethodCash}},
			[]Payment{card, {Method: MethodCash, Amount: 5_00, Rounding: -2}},
		},
	} {
		actual, err := newTestTerms(5).ValidatePayments(test.offered, due)
		require.Equal(t, test.expected, actual, name)
		require.Equal(t, test.expected == nil, err != nil, "%s: %v", name, err)
	}
}

func TestPaymentTerms_RoundingBalances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		coin := rapid.SampledFrom([]Money{0, 5, 10, 100}).Draw(t, "coin")
		terms := newTestTerms(coin)
		due := Money(rapid.IntRange(2, 100_00).Draw(t, "due"))
		cardAmount := Money(rapid.IntRange(1, int(due)-1).Draw(t, "cardAmount"))
		paid, err := terms.ValidatePayments(
			[]Payment{{Method: MethodCard, Amount: cardAmount}, {Method: MethodCash}},
			due,
		)
		require.NoError(t, err)
		refunded := Money(rapid.IntRange(0, int(due)).Draw(t, "refunded"))
		for expected, payments := range map[Money][]Payment{due: paid, -refunded: terms.SplitRefund(paid, refunded)} {
			rounding := SumRounding(payments)
			require.Equal(t, expected, SumPayments(payments)-rounding)
			require.LessOrEqual(t, max(rounding, -rounding), coin/2)
			cash, _ := sumCash(payments)
			require.Zero(t, cash%max(coin, 1))
		}
		require.Equal(t, -SumPayments(paid), SumPayments(newTestTerms(50).SplitRefund(paid, due)))
	})
}

func TestExtractTax_IncludedInPrice(t *testing.T) {
	require.Equal(t, Money(9_00), Rate(9_00).ExtractTax(109_00))
	require.Equal(t, Money(3_22), Rate(7_70).ExtractTax(45_00)) // 3.2173
	require.Equal(t, Money(-1), Rate(20_00).ExtractTax(-3))     // exactly half a unit
}
