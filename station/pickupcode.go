package station

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// PickupCodeDigits is the length of a PickupCode.
const PickupCodeDigits = 12

// PoolSize is how many pickup codes a station has for a day.
const PoolSize = 1_000_000

// CodePool names one station's pool for one day: the prefix, then yyyymmdd.
type CodePool int64

// NewCodePool returns the pool of a station's two-digit prefix on a day.
func NewCodePool(prefix int, day Date) CodePool {
	return CodePool(int64(prefix)*100_000_000 + int64(day))
}

// PickupCode is 12 digits: station prefix, month and day, and six shuffled digits.
type PickupCode string

// Pickup is an order's code and the index in its pool that the code came from.
type Pickup struct {
	Code      PickupCode `json:"code"`
	Pool      CodePool   `json:"pool"`
	PoolIndex int        `json:"place"`
}

// NewPickup returns the code at index in the pool, counted from 1.
func (p CodePool) NewPickup(secret []byte, index int) (Pickup, error) {
	if index < 1 || index > PoolSize {
		return Pickup{}, Errorf(CodeNoCodes,
			"today's %d pickup codes for this station are used up; sell without pickup until tomorrow", PoolSize)
	}
	code := fmt.Sprintf("%02d%04d%06d", p/100_000_000, p%10_000, p.shuffle(secret, index-1))
	return Pickup{Code: PickupCode(code), Pool: p, PoolIndex: index}, nil
}

// shuffle is a Feistel network over two halves of three digits. Each round can
// be undone, so it permutes the million without storing them.
func (p CodePool) shuffle(secret []byte, index int) uint64 {
	const half, rounds = 1000, 10
	input := binary.BigEndian.AppendUint64(append(make([]byte, 0, 64), secret...), uint64(p))
	left, right := uint64(index/half), uint64(index%half)
	for round := range uint64(rounds) {
		sum := sha256.Sum256(binary.BigEndian.AppendUint16(input, uint16(round*half+right)))
		left, right = right, (left+binary.BigEndian.Uint64(sum[:])%half)%half
	}
	return left*half + right
}
