// Package sliceutil has the slice functions that the standard library lacks.
package sliceutil

import (
	"cmp"
	"slices"
)

// First returns the first element of values, or the zero value if there is none.
func First[T any](values []T) T {
	if len(values) == 0 {
		var zero T
		return zero
	}
	return values[0]
}

// SortUnique returns the distinct elements of values in ascending order. It does not modify values.
func SortUnique[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
