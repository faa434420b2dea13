package station

import (
	"encoding/json"
	"math"
)

// Revision counts changes to the catalog. It only grows.
type Revision int64

// AnyRevision is the revision of an entry that is valid under every catalog.
const AnyRevision Revision = math.MaxInt64 - 1

// Epoch identifies a recovery. It is zero until the first.
type Epoch int64

// RecordKind says what a record of the catalog holds. The values are stored.
type RecordKind string

// The kinds of record, with the type of their bodies.
const (
	RecordGroup     RecordKind = "group"     // Group
	RecordRules     RecordKind = "rules"     // Rules
	RecordTimetable RecordKind = "timetable" // timetable.Source, as its Encode writes it
	RecordDeparture RecordKind = "departure" // Departure
	RecordFare      RecordKind = "fare"      // FareOverride
	RecordPrices    RecordKind = "prices"    // PriceList
	RecordTerminal  RecordKind = "terminal"  // Terminal
	RecordToken     RecordKind = "token"     // Token
	RecordOperator  RecordKind = "operator"  // Operator
	RecordPeer      RecordKind = "peer"      // Peer
	RecordTerms     RecordKind = "terms"     // CarrierTerms
	// RecordAdminEntries holds a supervisor's entries. They are in no journal, so the
	// terminals keep this copy of them for a ledger that is restored.
	RecordAdminEntries RecordKind = "office"
	// RecordPastEdition holds a source that an import replaced, for reports and an undo. No terminal keeps a copy.
	RecordPastEdition RecordKind = "past_edition"
)

// Record is one piece of the catalog. Every terminal keeps a copy of each.
type Record struct {
	Kind     RecordKind
	ID       string
	Revision Revision
	Body     []byte // empty for a record that was removed
}

// RecordRange is the records of one kind with IDs in [From, Until). An empty Until is no limit.
type RecordRange struct {
	Kind        RecordKind
	From, Until string
}

// NewRecord encodes value as a record.
func NewRecord(kind RecordKind, id string, value any) Record {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err) // records are plain data
	}
	return Record{Kind: kind, ID: id, Body: body}
}

// CatalogVersion says how current a copy of the catalog is.
type CatalogVersion struct {
	Revision Revision
	Epoch    Epoch
}
