package station

import (
	"encoding/json"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParseRate_AcceptsTypedForms(t *testing.T) {
	for text, expected := range map[string]Rate{
		"8": 800, "7.5": 750, "7,5": 750, "7.25%": 725, " ７．５ ％": 750, "+8": 800, "0": 0, "100.00": MaxRate, ".5": 50,
	} {
		actual, err := ParseRate(text)
		require.NoError(t, err, text)
		require.Equal(t, expected, actual, text)
	}
	for _, text := range []string{"", "%", "-1", "100.01", "7.125", "1e1", "7.5.1", "NaN"} {
		_, err := ParseRate(text)
		require.Equal(t, CodeInvalid, GetErrorCode(err), text)
	}
}

func TestRate_JSONRoundTrip(t *testing.T) {
	for rate := Rate(0); rate <= MaxRate; rate++ {
		encoded, err := json.Marshal(rate)
		require.NoError(t, err)
		var actual Rate
		require.NoError(t, json.Unmarshal(encoded, &actual))
		require.Equal(t, rate, actual)
	}
}

func TestRules_DefaultTermsEncodeAsInFormat1(t *testing.T) {
	encoded, err := json.Marshal(DefaultRules())
	require.NoError(t, err)
	require.Contains(t, string(encoded), `"commission_percent":8,`)
	for _, name := range []string{DepartureChargeRule, "refund_delay_minutes", "exchange_fee"} {
		require.NotContains(t, string(encoded), name)
	}
}

func TestShareAt_RoundsHalfAwayFromZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.Int64Range(-1e17, 1e17).Draw(t, "amount")
		rate := rapid.Int64Range(0, int64(MaxRate)).Draw(t, "rate")
		exact := new(big.Rat).Mul(big.NewRat(amount, 1), big.NewRat(rate, int64(MaxRate)))
		expected, _ := new(big.Int).SetString(exact.FloatString(0), 10) // FloatString rounds halves away from zero.
		require.Equal(t, Money(expected.Int64()), Money(amount).ShareAt(Rate(rate)))
	})
}
