package station

import "math/bits"

// ExtractTax returns the tax at rate r that the price gross includes.
func (r Rate) ExtractTax(gross Money) Money { return gross.Scale(Money(r), Money(MaxRate+r)) }

// maxScaledMoney is above every real amount, and keeps repeated scaling within 64 bits.
const maxScaledMoney Money = 1 << 53

// Scale returns m * numerator / denominator, with a half rounded away from zero.
// numerator must not be negative, denominator must be positive. A result beyond maxScaledMoney is limited to it.
func (m Money) Scale(numerator, denominator Money) Money {
	if m < 0 {
		return -(-m).Scale(numerator, denominator)
	}
	if float64(m)*float64(numerator)/float64(denominator) > float64(maxScaledMoney) {
		return maxScaledMoney
	}
	high, low := bits.Mul64(uint64(m), uint64(numerator))
	quotient, remainder := bits.Div64(high, low, uint64(denominator))
	if 2*remainder >= uint64(denominator) {
		quotient++
	}
	return Money(quotient)
}

// RoundTo returns the multiple of unit that is nearest to m, with a half rounded away from zero.
// A unit of zero leaves m unchanged.
func (m Money) RoundTo(unit Money) Money {
	if unit == 0 {
		return m
	}
	return m.Scale(1, unit) * unit
}
