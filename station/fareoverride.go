package station

import "strings"

// FareOverride is a supervisor's full fare for the rides that match it. It takes precedence over the timetable's.
// A zero field matches every ride. From and To are both set or both empty, and so are FirstDate and LastDate.
type FareOverride struct {
	From StopID `json:"from"`
	To   StopID `json:"to"`
	Fare Money  `json:"fare"`
	// Percent, if it is not zero, replaces Fare. It applies to the fare that the ride has without this layer.
	Percent Rate   `json:"percent,omitempty"`
	Carrier string `json:"carrier,omitempty"`
	// FirstDate and LastDate are calendar dates on which the passenger boards.
	FirstDate Date `json:"first_date,omitempty"`
	LastDate  Date `json:"last_date,omitempty"`
}

// IsPlain reports whether the override is for two stops, on every carrier and date.
func (f FareOverride) IsPlain() bool { return f.From != "" && f.Carrier == "" && f.FirstDate == 0 }

// RecordID returns the ID of the fare's record, which its amount does not affect.
func (f FareOverride) RecordID() string {
	if f.IsPlain() {
		return NewDigest(string(f.From), string(f.To)).String()
	}
	return NewDigest(string(f.From), string(f.To), NormalizeName(f.Carrier), f.FormatDates()).String()
}

// FormatDates returns the range of dates, or "" if the override has none.
func (f FareOverride) FormatDates() string {
	if f.FirstDate == 0 {
		return ""
	}
	return f.FirstDate.String() + ".." + f.LastDate.String()
}

// Label names the rides that match, for the audit log.
func (f FareOverride) Label() string {
	stops := "*"
	if f.From != "" {
		stops = string(f.From) + " → " + string(f.To)
	}
	return strings.TrimSpace(strings.TrimSpace(stops+" "+f.Carrier) + " " + f.FormatDates())
}

// ApplyTo returns the full fare of a ride that would otherwise cost fare, if isPriced.
func (f FareOverride) ApplyTo(fare Money, isPriced bool) (Money, bool) {
	if f.Percent != 0 {
		return fare.ShareAt(f.Percent), isPriced
	}
	return f.Fare, true
}
