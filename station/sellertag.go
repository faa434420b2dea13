package station

import (
	"encoding/binary"
	"math/rand/v2"
)

// SellerTag is a hash of a seller's name. It is the high bits of the token of each of that seller's holds.
// Zero is the tag of a hold without a seller.
type SellerTag int64

const (
	holdRandomBits = 36
	maxSellerTag   = 1<<(63-holdRandomBits) - 1
)

// NewSellerTag returns the tag of seller, or zero if that is empty.
func NewSellerTag(seller string) SellerTag {
	if seller == "" {
		return 0
	}
	digest := NewDigest("hold", seller)
	return SellerTag(1 + binary.BigEndian.Uint64(digest[:])%maxSellerTag)
}

// TokenRange returns the lowest and the highest hold token with this tag.
func (tag SellerTag) TokenRange() (lowest, highest int64) {
	lowest = int64(tag) << holdRandomBits
	return lowest + 1, lowest + (1<<holdRandomBits - 1)
}

// NewHoldToken returns a random hold token with this tag.
func (tag SellerTag) NewHoldToken() int64 {
	lowest, highest := tag.TokenRange()
	return lowest + rand.Int64N(highest-lowest+1)
}

// SellerTag returns the tag in the token of a held claim.
func (c Claim) SellerTag() SellerTag { return SellerTag(c.Owner >> holdRandomBits) }
