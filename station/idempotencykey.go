package station

import (
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IdempotencyKey identifies a request, so that sending it again has no further effect.
type IdempotencyKey string

const maxKeyLength = 128

// NewIdempotencyKey returns a random key. A screen makes one for each action and keeps it for retries.
func NewIdempotencyKey() IdempotencyKey { return IdempotencyKey(rand.Text()) }

// Validate checks the key's length and characters.
func (k IdempotencyKey) Validate() error {
	length := utf8.RuneCountInString(string(k))
	if length < 1 || length > maxKeyLength || strings.ContainsFunc(string(k), unicode.IsControl) {
		return Errorf(CodeInvalid,
			"an idempotency key of 1 to %d printable characters is needed; use a new one for each request",
			maxKeyLength)
	}
	return nil
}
