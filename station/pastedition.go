package station

import (
	"strconv"
	"strings"
	"time"
)

// PastEditionID identifies a replaced state of a timetable source: the time of the change in Unix microseconds,
// a slash, and the ID of the source's record.
type PastEditionID string

// NewPastEditionID returns the ID of the state that the source with the record sourceID had until replacedAt.
func NewPastEditionID(replacedAt time.Time, sourceID string) PastEditionID {
	return PastEditionID(strconv.FormatInt(replacedAt.UnixMicro(), 10) + "/" + sourceID)
}

// ReplacedAt returns when the state was replaced.
func (id PastEditionID) ReplacedAt() time.Time {
	digits, _, _ := strings.Cut(string(id), "/")
	microseconds, _ := strconv.ParseInt(digits, 10, 64) // NewPastEditionID wrote them.
	return time.UnixMicro(microseconds)
}

// SourceID returns the ID of the source's record.
func (id PastEditionID) SourceID() string {
	_, sourceID, _ := strings.Cut(string(id), "/")
	return sourceID
}
