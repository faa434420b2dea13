package journal

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// WatermarkSuffix is appended to a journal's path to name its watermark file.
const WatermarkSuffix = "-mark"

const (
	watermarkSlotSize     = 4096
	watermarkSlotCount    = 2
	watermarkSyncInterval = time.Second
	seatBucketCount       = 499 // a prime, and few enough to fit a slot
)

// watermark records how far a journal has been written. It is updated after each commit,
// so it is ahead of the journal only if the journal has lost committed entries.
// The stored layout is the fields in order, little-endian, after their CRC-32.
type watermark struct {
	Generation int64 // orders the file's two slots
	Terminal   station.TerminalID
	BootID     station.Digest // of the operating system that wrote it; zero if unknown
	Closed     bool           // synced by a clean shutdown
	BaseSeq    station.Seq    // the fields below cover only the entries after it
	LastSeq    station.Seq

	MaxBlockNumber   station.TicketNumber // the highest that was removed from the block
	MaxCounterNumber station.TicketNumber // the highest issued from the counter
	// SeatSeqs holds, by hashSeat, the last entry that took a seat out of the allotment.
	SeatSeqs [seatBucketCount]station.Seq
}

// hashSeat returns the index of claim's seat in watermark.SeatSeqs.
// A collision only withholds one more seat after a loss.
func hashSeat(claim station.Claim) uint64 {
	const multiplier = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio
	return (uint64(claim.Departure)*multiplier>>32 + uint64(claim.Seat)) % seatBucketCount
}

// advance updates w for the entries that writes append, and reports whether there were any.
func (w *watermark) advance(writes []storage.JournalWrite) (changed bool) {
	for _, write := range writes {
		if !write.Append {
			continue
		}
		changed = true
		w.LastSeq = write.Entry.Seq
		for _, number := range write.Spent.Numbers {
			w.MaxBlockNumber = max(w.MaxBlockNumber, number)
		}
		for _, claim := range write.Spent.Seats {
			w.SeatSeqs[hashSeat(claim)] = w.LastSeq
		}
		if !write.Entry.FromBlock {
			for i := range write.Entry.Tickets {
				w.MaxCounterNumber = max(w.MaxCounterNumber, write.Entry.Tickets[i].Number)
			}
		}
	}
	return changed
}

// isCurrent reports whether the watermark has every update that was written. Unsynced
// updates survive a crash of the process, but not a restart of the operating system.
func (w *watermark) isCurrent() bool {
	return w.Closed || !w.BootID.IsZero() && w.BootID == readBootID()
}

// readBootID returns zero on systems other than Linux.
func readBootID() station.Digest {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return station.Digest{}
	}
	return station.NewDigest(string(id))
}

// encode writes w to slot. It avoids reflection for SeatSeqs, because it is on the sale path.
func (w *watermark) encode(slot *[watermarkSlotSize]byte) {
	order := binary.LittleEndian
	data := order.AppendUint64(slot[:crc32.Size], uint64(w.Generation))
	data = order.AppendUint32(data, uint32(w.Terminal))
	data = append(data, w.BootID[:]...)
	data, _ = binary.Append(data, order, w.Closed) // A bool always encodes.
	data = order.AppendUint64(data, uint64(w.BaseSeq))
	data = order.AppendUint64(data, uint64(w.LastSeq))
	data = order.AppendUint32(data, uint32(w.MaxBlockNumber))
	data = order.AppendUint32(data, uint32(w.MaxCounterNumber))
	for _, seq := range &w.SeatSeqs {
		data = order.AppendUint64(data, uint64(seq))
	}
	order.PutUint32(slot[:], crc32.ChecksumIEEE(slot[crc32.Size:]))
}
