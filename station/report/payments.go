package report

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"wicket/station"
)

// PaymentRecord is a payment with the entry that made it.
type PaymentRecord struct {
	station.Metadata
	station.Payment
	Kind  station.EntryKind
	Order station.OrderID
	Line  int // its position in the entry
}

// ScanPayments yields the payments of the business days of period, oldest first. It reads one day at a time.
// A method that is not empty selects only its own.
func (s Service) ScanPayments(
	ctx context.Context, period Period, method station.PaymentMethod,
) iter.Seq2[PaymentRecord, error] {
	return func(yield func(PaymentRecord, error) bool) {
		for day := range period.days() {
			records, err := s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]PaymentRecord, error) {
				return snapshot.ListPayments(ctx, day)
			})
			if err != nil {
				yield(PaymentRecord{}, err)
				return
			}
			for _, record := range selectPayments(records, method) {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// selectPayments sorts the records of one day, and drops those that moved no money: amounts of zero,
// and an abandoned sale with the entry that undid it.
func selectPayments(records []PaymentRecord, method station.PaymentMethod) []PaymentRecord {
	isUndone := map[station.OrderID]bool{}
	for _, record := range records {
		if record.Kind == station.KindUndo {
			isUndone[record.Order] = true
		}
	}
	records = slices.DeleteFunc(records, func(record PaymentRecord) bool {
		isEmpty := record.Amount == 0 && record.Rounding == 0
		return isEmpty || isUndone[record.Order] || method != "" && record.Method != method
	})
	slices.SortFunc(records, func(a, b PaymentRecord) int {
		return cmp.Or(
			a.At.Compare(
				b.At,
			),
			cmp.Compare(a.Terminal, b.Terminal),
			cmp.Compare(a.Seq, b.Seq),
			cmp.Compare(a.Line, b.Line),
		)
	})
	return records
}
