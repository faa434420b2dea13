package storage

import (
	"context"

	"wicket/station"
)

// The kinds of local record, with the type of their bodies. The values are stored.
const (
	LocalOfflineChange station.RecordKind = "offline_change" // station.OfflineChange
	LocalBoarding      station.RecordKind = "boarding"       // a boarding at another gate
	LocalWitness       station.RecordKind = "witness"        // the last view of the other terminals before an outage
)

// LocalRecordStore keeps records that belong to one data directory, and not to the catalog.
// Any process that has the data directory open may write them.
type LocalRecordStore interface {
	// SaveLocalRecords makes records durable, and replaces those with the same kind and ID.
	SaveLocalRecords(ctx context.Context, records ...station.Record) error
	// ListLocalRecords returns the intact records in recordRange.
	ListLocalRecords(ctx context.Context, recordRange station.RecordRange) ([]station.Record, error)
	// DeleteLocalRecords deletes the records in recordRange.
	DeleteLocalRecords(ctx context.Context, recordRange station.RecordRange) error
}

// NewSingleRecordRange returns the range that has only the record with kind and id.
func NewSingleRecordRange(kind station.RecordKind, id string) station.RecordRange {
	return station.RecordRange{Kind: kind, From: id, Until: id + "\x01"}
}
