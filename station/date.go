package station

import "time"

// Date is a calendar day without a zone, held as the number yyyymmdd.
type Date int32

// NewDate returns the date that t's own clock shows.
func NewDate(t time.Time) Date {
	year, month, day := t.Date()
	return Date(year*10000 + int(month)*100 + day)
}

// The years that a date in a request can have.
const (
	minYear = 1900
	maxYear = 2199
)

// ParseDate reads a date such as 2027-02-01, from minYear through maxYear.
func ParseDate(text string) (Date, error) {
	date, err := parseAnyDate(text)
	if err != nil {
		return 0, err
	}
	if year := int(date / 10000); year < minYear || year > maxYear {
		return 0, Errorf(CodeInvalid, "the date %q is out of range; use a year from %d to %d", text, minYear, maxYear)
	}
	return date, nil
}

// parseAnyDate accepts every year, because a stored calendar can end on 9999-12-31.
func parseAnyDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, NormalizeWidth(text))
	if err != nil {
		return 0, Errorf(CodeInvalid, "%q is not a date; write it like 2027-02-01", text)
	}
	return NewDate(t), nil
}

// At returns the instant at which clocks in zone show that hour on d.
func (d Date) At(hour int, zone *time.Location) time.Time {
	return time.Date(int(d/10000), time.Month(d/100%100), int(d%100), hour, 0, 0, 0, zone)
}

// Add returns the date that many days later.
func (d Date) Add(days int) Date { return NewDate(d.At(24*days, time.UTC)) }

// Weekday returns d's day of the week.
func (d Date) Weekday() time.Weekday { return d.At(0, time.UTC).Weekday() }

func (d Date) String() string {
	digits := PadNumber(int64(d), 8)
	return digits[:4] + "-" + digits[4:6] + "-" + digits[6:]
}

// MarshalText writes the date as yyyy-mm-dd.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what MarshalText wrote, including the zero date.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if string(text) == Date(0).String() {
		*d = 0
		return nil
	}
	*d, err = parseAnyDate(string(text))
	return err
}
