package station

import (
	"cmp"
	"slices"
)

// SkippedRange is a run of numbers that were skipped for one reason.
type SkippedRange struct {
	NumberRange
	Terminal TerminalID
	Reason   SkipReason
}

// AppendSkipped adds a skipped number to ranges. The numbers may come in ascending or descending order.
func AppendSkipped(ranges []SkippedRange, record NumberRecord) []SkippedRange {
	if len(ranges) > 0 {
		last := &ranges[len(ranges)-1]
		isAdjacent := record.Number == last.Last+1 || record.Number == last.First-1
		if isAdjacent && last.Terminal == record.Terminal && last.Reason == record.Reason {
			last.First = min(last.First, record.Number)
			last.Last = max(last.Last, record.Number)
			return ranges
		}
	}
	numbers := NumberRange{First: record.Number, Last: record.Number}
	return append(ranges, SkippedRange{NumberRange: numbers, Terminal: record.Terminal, Reason: record.Reason})
}

// MergeSkippedRanges sorts disjoint runs in ascending order, and joins adjacent runs that have one terminal and reason.
func MergeSkippedRanges(lists ...[]SkippedRange) []SkippedRange {
	runs := slices.Concat(lists...)
	slices.SortFunc(runs, func(a, b SkippedRange) int { return cmp.Compare(a.First, b.First) })
	var merged []SkippedRange
	for _, run := range runs {
		if len(merged) > 0 {
			previous := &merged[len(merged)-1]
			if previous.Last+1 == run.First && previous.Terminal == run.Terminal && previous.Reason == run.Reason {
				previous.Last = run.Last
				continue
			}
		}
		merged = append(merged, run)
	}
	return merged
}

// maxUnconfirmedSkip is how many numbers a restore skips without confirmation.
const maxUnconfirmedSkip = 10_000

// CheckLastPrinted validates the last printed number that is given for a restore, against lastIssued in the backup.
// It calls confirmSkip with the numbers that would be skipped if there are more than maxUnconfirmedSkip.
func CheckLastPrinted(lastPrinted, lastIssued TicketNumber, confirmSkip func(NumberRange) error) error {
	if lastPrinted < lastIssued {
		return Errorf(CodeInvalid, "--last-number %s is below %s, which this backup has already reached; "+
			"check the number on the last ticket printed", lastPrinted.String(), lastIssued.String())
	}
	skipped := NumberRange{First: lastIssued + 1, Last: lastPrinted}
	if skipped.Len() > maxUnconfirmedSkip {
		return confirmSkip(skipped)
	}
	return nil
}
