package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// watermarkFile writes to one slot until the next sync and then to the
// other, so that a write torn by a power failure leaves the synced slot valid.
type watermarkFile struct {
	file     *os.File
	stop     chan struct{}
	syncLoop sync.WaitGroup

	// mu guards the fields below.
	mu        sync.Mutex
	watermark watermark
	slot      [watermarkSlotSize]byte
	isDirty   bool  // written since the last sync
	err       error // of the last write or sync that failed
}

// openWatermark reads the newest valid slot. The watermark is zero if there is none.
func openWatermark(path string) (*watermarkFile, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open watermark file: %w", err)
	}
	f := &watermarkFile{file: file}
	data, err := io.ReadAll(io.LimitReader(file, watermarkSlotCount*watermarkSlotSize))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read watermark file: %w", err), file.Close())
	}
	validSlotCount := 0
	for ; len(data) >= watermarkSlotSize; data = data[watermarkSlotSize:] {
		payload := data[crc32.Size:watermarkSlotSize]
		if binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(payload) {
			continue
		}
		validSlotCount++
		var candidate watermark
		err := binary.Read(bytes.NewReader(payload), binary.LittleEndian, &candidate)
		if err == nil && candidate.Generation > f.watermark.Generation {
			f.watermark = candidate
		}
	}
	f.watermark.Generation++ // The first write goes to the other slot.
	// A slot that failed its checksum may have been the newer one.
	if validSlotCount < watermarkSlotCount {
		f.watermark.Closed = false
		f.watermark.BootID = station.Digest{}
	}
	return f, nil
}

// start marks the file as in use, durably and in both slots, and begins the background sync.
func (f *watermarkFile) start() error {
	f.watermark.BootID = readBootID()
	f.watermark.Closed = false
	for range watermarkSlotCount {
		f.writeSlot()
		f.sync()
	}
	f.stop = make(chan struct{})
	f.syncLoop.Go(f.syncUntilStopped)
	return f.err
}

func (f *watermarkFile) syncUntilStopped() {
	ticks := time.Tick(watermarkSyncInterval)
	for {
		select {
		case <-f.stop:
			return
		case <-ticks:
			f.sync()
		}
	}
}

// recordWrites updates the file after writes have committed. It cannot fail the commit, so close reports its error.
func (f *watermarkFile) recordWrites(writes []storage.JournalWrite) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watermark.advance(writes) {
		f.writeSlot()
	}
}

func (f *watermarkFile) writeSlot() {
	f.watermark.encode(&f.slot)
	f.isDirty = true
	offset := f.watermark.Generation % watermarkSlotCount * watermarkSlotSize
	if _, err := f.file.WriteAt(f.slot[:], offset); err != nil {
		f.err = fmt.Errorf("write watermark file: %w", err)
	}
}

// sync flushes the current slot and switches to the other.
// It does not hold f.mu during the fsync, so no commit waits for it.
func (f *watermarkFile) sync() {
	f.mu.Lock()
	wasDirty := f.isDirty
	if wasDirty {
		f.isDirty = false
		f.watermark.Generation++
	}
	f.mu.Unlock()
	if !wasDirty {
		return
	}
	if err := f.file.Sync(); err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err = fmt.Errorf("sync watermark file: %w", err)
	}
}

// close records a clean shutdown if start was called, and closes the file.
func (f *watermarkFile) close() error {
	if f.stop != nil {
		close(f.stop)
		f.syncLoop.Wait()
		f.mu.Lock()
		f.watermark.Closed = true
		f.writeSlot()
		f.mu.Unlock()
		f.sync()
	}
	return errors.Join(f.err, station.WrapError("close watermark file", f.file.Close()))
}
