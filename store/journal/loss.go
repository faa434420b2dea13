package journal

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// unknownLossSeqGap is how many sequence numbers are skipped after a loss whose end is
// unknown. It is far more than a terminal can write between two syncs of the watermark.
const unknownLossSeqGap = 1_000_000

// DetectLoss compares the journal with its watermark, and calls recordLoss if entries are missing.
// recordLoss must Write an entry after the loss. Only the selling process may call DetectLoss, and only once.
func (j *Journal) DetectLoss(
	ctx context.Context, terminal station.TerminalID, recordLoss func(storage.Truncation) error,
) error {
	if err := j.repairRows(ctx); err != nil {
		return err
	}
	status, err := j.GetStatus(ctx)
	if err != nil {
		return err
	}
	file, err := openWatermark(j.path + WatermarkSuffix)
	if err != nil {
		return err
	}
	j.watermark.Store(file)
	current := &file.watermark
	switch {
	case current.Terminal != terminal || current.LastSeq < status.LastSeq || status.IsCopy:
		*current = watermark{
			Generation: current.Generation,
			Terminal:   terminal,
			BaseSeq:    status.LastSeq,
			LastSeq:    status.LastSeq,
		}
	case current.LastSeq > status.LastSeq:
		reserved, err := j.GetReservedResources(ctx)
		if err != nil {
			return err
		}
		truncation := current.describeTruncation(status.LastSeq, reserved)
		if truncation.Loss.OpenEnded {
			current.BaseSeq = truncation.NextSeq
		}
		// The file keeps its old contents until this commits, so after a crash here the same loss is detected again.
		if err := recordLoss(truncation); err != nil {
			return err
		}
	}
	return file.start()
}

// describeTruncation returns the loss of the entries after lastSeq, and what they may have used of reserved.
func (w *watermark) describeTruncation(lastSeq station.Seq, reserved station.ReservedResources) storage.Truncation {
	truncation := storage.Truncation{
		Loss: station.JournalLoss{
			FirstSeq:         lastSeq + 1,
			LastSeq:          w.LastSeq,
			Truncated:        true,
			MaxCounterNumber: w.MaxCounterNumber,
		},
		NextSeq:  w.LastSeq + 1,
		Withheld: reserved,
	}
	if !w.isCurrent() {
		truncation.Loss.OpenEnded = true
		truncation.NextSeq += unknownLossSeqGap
		return truncation
	}
	if lastSeq < w.BaseSeq {
		return truncation
	}
	truncation.Withheld.Numbers = slices.DeleteFunc(reserved.Numbers, func(number station.TicketNumber) bool {
		return number > w.MaxBlockNumber
	})
	truncation.Withheld.Seats = slices.DeleteFunc(reserved.Seats, func(claim station.Claim) bool {
		return w.SeatSeqs[hashSeat(claim)] <= lastSeq
	})
	return truncation
}
