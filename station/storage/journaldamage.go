package storage

import (
	"fmt"
	"slices"

	"wicket/station"
)

// AffectsPrices reports whether a sale without the skipped records could charge a wrong amount.
func (e *CorruptRecordsError) AffectsPrices() bool {
	return slices.ContainsFunc(e.Kinds, func(kind station.RecordKind) bool {
		return !slices.Contains(
			[]station.RecordKind{
				station.RecordDeparture,
				station.RecordTerminal,
				station.RecordPeer,
				station.RecordToken,
				station.RecordWebhook,
				station.RecordTerms,
				station.RecordStatement,
				station.RecordStatementLines,
				station.RecordStatementClosing,
				station.RecordOperator,
			},
			kind,
		)
	})
}

// CorruptRecordsError accompanies the intact records when Journal.Records has skipped corrupt ones of these kinds.
type CorruptRecordsError struct{ Kinds []station.RecordKind }

func (e *CorruptRecordsError) Error() string {
	return fmt.Sprintf("the journal has corrupt catalog records of kinds %q", e.Kinds)
}

// Truncation is a loss at the end of a journal.
type Truncation struct {
	Loss     station.JournalLoss
	NextSeq  station.Seq               // the first that is certainly unused
	Withheld station.ReservedResources // in the journal's reserved resources, and possibly used by the lost entries
}

// CorruptEntry is a journal row that cannot be decoded, or fails its checksum.
type CorruptEntry struct {
	Seq      station.Seq
	Unsynced bool                   // Journal.CountUnsynced counts it
	Numbers  []station.TicketNumber // those still legible in its body
}
