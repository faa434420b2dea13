package station

import (
	"strconv"
	"strings"
)

// Rate is a percentage in hundredths of a percent. Its JSON is the percentage as a number, such as 7.5.
type Rate int

const (
	// RatePerPercent is the Rate of one percent.
	RatePerPercent Rate = 100
	// MaxRate is 100%.
	MaxRate = 100 * RatePerPercent

	// MaxFareRate is the highest percentage of a fare that a fare type or an override can charge.
	MaxFareRate = 10 * MaxRate

	rateDecimals = 2
)

// ParseRate reads a percentage from 0 to 100 with up to two decimals, such as 8, 7.5, 7,5 or 7.25%.
func ParseRate(text string) (Rate, error) { return ParseRateUpTo(text, MaxRate) }

// ParseRateUpTo is ParseRate for a percentage from 0 to maxRate.
func ParseRateUpTo(text string, maxRate Rate) (Rate, error) {
	number := strings.TrimSpace(strings.TrimSuffix(NormalizeWidth(text), "%"))
	number = strings.NewReplacer(",", ".", "。", ".").Replace(strings.TrimPrefix(number, "+"))
	hundredths, err := Currency{Digits: rateDecimals}.ParseDecimal(number)
	if err != nil || hundredths > Money(maxRate) {
		return 0, Errorf(CodeInvalid, "%q is not a percentage from 0 to %s with up to two decimals, like 7.5",
			text, maxRate.String())
	}
	return Rate(hundredths), nil
}

// String returns the percentage without a percent sign or trailing zeros.
func (r Rate) String() string {
	return strconv.FormatFloat(float64(r)/float64(RatePerPercent), 'f', -1, 64)
}

// MarshalJSON writes the percentage as a number.
func (r Rate) MarshalJSON() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalJSON reads what MarshalJSON wrote, which includes the whole percentages of format 1.
func (r *Rate) UnmarshalJSON(text []byte) (err error) {
	*r, err = ParseRateUpTo(string(text), MaxFareRate)
	return err
}

// ShareAt returns rate of m, with a half rounded away from zero.
func (m Money) ShareAt(rate Rate) Money {
	if m < 0 {
		return -(-m).ShareAt(rate)
	}
	const scale = Money(MaxRate)
	// Dividing m first keeps the product within 64 bits.
	return m/scale*Money(rate) + (m%scale*Money(rate)+scale/2)/scale
}

// DecimalAmount is an amount as Currency.Format writes it, for a value that is also shown as JSON. Empty is zero.
type DecimalAmount string

// ToMoney converts amount, which must have been formatted in c.
func (c Currency) ToMoney(amount DecimalAmount) Money {
	if amount == "" {
		return 0
	}
	money, _ := c.ParseDecimal(string(amount)) // The output of Format always parses.
	return money
}
