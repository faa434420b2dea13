package station

import (
	"strings"

	"github.com/bojanz/currency"
)

// Money is an amount in the minor unit of the group's currency.
type Money int64

// maxMoneyDigits keeps the sum of a billion amounts inside 64 bits.
const maxMoneyDigits = 10

// Percent is a whole percentage.
type Percent int

// Share returns percent of m, with a half rounded away from zero.
func (m Money) Share(percent Percent) Money {
	if m < 0 {
		return -(-m).Share(percent)
	}
	return (m*Money(percent) + 50) / 100
}

// Currency is an ISO 4217 currency. Its digits are stored with the group, so
// that a later change to the standard cannot rescale old amounts.
type Currency struct {
	Code   string `json:"code"`
	Digits int    `json:"digits"`
}

// ParseCurrency looks up a code such as CNY.
func ParseCurrency(code string) (Currency, error) {
	code = strings.ToUpper(strings.TrimSpace(code))
	digits, ok := currency.GetDigits(code)
	if !ok || code == "" {
		return Currency{}, Errorf(CodeInvalid, "%q is not a currency; use an ISO 4217 code such as CNY or USD", code)
	}
	return Currency{Code: code, Digits: int(digits)}, nil
}

// Format writes m as a plain decimal, such as 45.00.
func (c Currency) Format(m Money) string {
	if m < 0 {
		return "-" + c.Format(-m)
	}
	digits := PadNumber(int64(m), c.Digits+1)
	if c.Digits == 0 {
		return digits
	}
	point := len(digits) - c.Digits
	return digits[:point] + "." + digits[point:]
}
