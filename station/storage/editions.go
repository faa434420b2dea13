package storage

import (
	"context"

	"wicket/station"
)

// EditionHistory reads the timetables that imports have replaced.
type EditionHistory interface {
	// ListPastEditions returns the IDs of all replaced timetables, in any order.
	ListPastEditions(ctx context.Context) ([]station.PastEditionID, error)
	// ReadPastEdition returns a replaced timetable, as Source.Encode wrote it.
	ReadPastEdition(ctx context.Context, id station.PastEditionID) ([]byte, error)
}
