package station

const (
	// defaultBlockSize leaves MinBlockCount at two days of 2,000 tickets.
	defaultBlockSize = 5000
	// format1BlockSize is the default of format 1, which stored every rule whether or not a supervisor had set it.
	format1BlockSize = 1000
)

// BlockRefillCount returns the count of numbers below which a block is refilled in the background.
func (r *Rules) BlockRefillCount() int { return r.BlockSize * 90 / 100 }

// MinBlockCount returns the count of numbers that a block keeps while the ledger is reachable.
// A sale that would leave fewer refills the block first.
func (r *Rules) MinBlockCount() int { return r.BlockSize * 80 / 100 }
