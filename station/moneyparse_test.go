package station

import (
	"testing"

	"github.com/bojanz/currency"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func requireCurrency(t require.TestingT, code string) Currency {
	parsed, err := ParseCurrency(code)
	require.NoError(t, err)
	return parsed
}

func TestCurrencyParse_Separators(t *testing.T) {
	for code, amounts := range map[string]map[string]Money{
		"VND": {"20.000": 20000, "500,000": 500000, "1.500.000": 1500000, "20.000đ": 20000, "20.00": 20},
		"EUR": {
			"20,00": 2000, "20,5": 2050,
			"1.234,50 €": 123450, "1\u202f234,5": 123450, "1,234.50": 123450, ",5": 50,
		},
		"CHF": {"1’234.50": 123450, "CHF 12345678.": 1234567800},
		"INR": {"1,23,456": 12345600, "Rs.45": 4500, "Rs. 45.50": 4550},
		"KWD": {"1.250": 1250, "0,250": 250, "1,250.500": 1250500},
	} {
		for text, expected := range amounts {
			actual, err := requireCurrency(t, code).Parse(text)
			require.NoError(t, err, "%s %s", code, text)
			require.Equal(t, expected, actual, "%s %s", code, text)
		}
	}
}

func TestCurrencyParse_Errors(t *testing.T) {
	const ambiguous, malformed = "thousands or decimals", "is not an amount"
	for code, messages := range map[string]map[string]string{
		"EUR": {"20.000": ambiguous, "1,230": ambiguous, "45 50": malformed, "1,2,3": malformed, "$5": malformed},
		"VND": {"1500.000": ambiguous, "20.0000": ambiguous, "20,5": "too many decimals", "20k": malformed},
		"KWD": {"1,250": ambiguous, "-1": malformed, "1-": malformed, "(1)": malformed},
	} {
		for text, expected := range messages {
			_, err := requireCurrency(t, code).Parse(text)
			require.ErrorContains(t, err, expected, "%s %s", code, text)
		}
	}
}

func TestCurrencyParseDecimal_NoGrouping(t *testing.T) {
	dong := requireCurrency(t, "VND")
	actual, err := dong.ParseDecimal("20.000")
	require.NoError(t, err)
	require.Equal(t, Money(20), actual)
	for _, text := range []string{"20,000", "20 000", "1.500.000", "20₫"} {
		_, err := dong.ParseDecimal(text)
		require.Equal(t, CodeInvalid, GetErrorCode(err), text)
	}
}

func TestCurrencyParse_RoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := requireCurrency(t, rapid.SampledFrom(currency.GetCurrencyCodes()).Draw(t, "code"))
		expected := Money(rapid.Int64Range(0, 9_999_999_999).Draw(t, "amount"))
		text := unit.Format(expected)
		locale := currency.NewLocale(rapid.SampledFrom([]string{"en", "zh"}).Draw(t, "locale"))
		symbol, _ := currency.GetSymbol(unit.Code, locale)
		for _, printed := range []string{text, text + " " + unit.Code, unit.Code + " " + text, symbol + text} {
			actual, err := unit.Parse(printed)
			require.NoError(t, err)
			require.Equal(t, expected, actual)
		}
		actual, err := unit.ParseDecimal(text)
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	})
}

func TestCurrencyParse_AcceptedForms(t *testing.T) {
	yuan := Currency{Code: "CNY", Digits: 2}
	cases := map[string]Money{"45": 4500, " 45.5 ": 4550, "４５．００": 4500, ".5": 50, "45.": 4500, "1.2300": 123}
	for text, expected := range cases {
		actual, err := yuan.Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, expected, actual, text)
	}
	for _, text := range []string{"", ".", "-1", "1,234", "1.234", "1.2.3", "1e3", "100000000"} {
		_, err := yuan.Parse(text)
		require.Equal(t, CodeInvalid, GetErrorCode(err), text)
	}
}
