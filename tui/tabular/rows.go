package tabular

import "iter"

// IterateSlice yields each of items with a nil error.
func IterateSlice[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// MapRows yields buildRow(item) for each of items.
func MapRows[T any](items []T, buildRow func(T) Row) iter.Seq2[Row, error] {
	return StreamRows(IterateSlice(items), buildRow)
}

// StreamRows yields buildRow(item) for each of items. It ends after yielding the first error.
func StreamRows[T any](items iter.Seq2[T, error], buildRow func(T) Row) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for item, err := range items {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(buildRow(item), nil) {
				return
			}
		}
	}
}
