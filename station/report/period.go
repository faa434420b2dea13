package report

import (
	"iter"
	"time"

	"wicket/station"
)

// MaxPeriodDays is the length of the longest period that a report covers.
const MaxPeriodDays = 3660

// Period is the business days from From through Through, inclusive.
type Period struct{ From, Through station.Date }

// NewDayPeriod returns the period that has only day.
func NewDayPeriod(day station.Date) Period { return Period{From: day, Through: day} }

// ParsePeriod parses the first and last day of a period. An empty through defaults to today,
// and an empty from defaults to the last day.
func ParsePeriod(from, through string, today station.Date) (Period, error) {
	lastDay, err := parseDateOrDefault(through, today)
	if err != nil {
		return Period{}, err
	}
	firstDay, err := parseDateOrDefault(from, lastDay)
	if err != nil {
		return Period{}, err
	}
	if firstDay > lastDay {
		return Period{}, station.Errorf(station.CodeInvalid,
			"%s is after %s; give the first day, then the last", firstDay.String(), lastDay.String())
	}
	if firstDay.Add(MaxPeriodDays) <= lastDay {
		return Period{}, station.Errorf(station.CodeInvalid,
			"a report covers at most %d days; split the period", MaxPeriodDays)
	}
	return Period{From: firstDay, Through: lastDay}, nil
}

func parseDateOrDefault(text string, defaultDate station.Date) (station.Date, error) {
	if text == "" {
		return defaultDate, nil
	}
	return station.ParseDate(text)
}

// Contains reports whether day is in p.
func (p Period) Contains(day station.Date) bool { return p.From <= day && day <= p.Through }

// Len returns the number of days in p.
func (p Period) Len() int {
	const dayLength = 24 * time.Hour
	return int(p.Through.At(0, time.UTC).Sub(p.From.At(0, time.UTC))/dayLength) + 1
}

// AddDays returns p shifted by days, which may be negative.
func (p Period) AddDays(days int) Period {
	return Period{From: p.From.Add(days), Through: p.Through.Add(days)}
}

// String returns the date of a one-day period, and otherwise "From/Through".
func (p Period) String() string {
	if p.From == p.Through {
		return p.From.String()
	}
	return p.From.String() + "/" + p.Through.String()
}

// days returns an iterator over the days of p, earliest first.
func (p Period) days() iter.Seq[station.Date] {
	return func(yield func(station.Date) bool) {
		for day := p.From; day <= p.Through; day = day.Add(1) {
			if !yield(day) {
				return
			}
		}
	}
}
