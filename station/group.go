package station

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// Group is what is fixed when a group of stations starts.
type Group struct {
	ID       string   `json:"id"`
	Timezone string   `json:"timezone"`
	Currency Currency `json:"currency"`
	// Secret signs QR codes, shuffles pickup codes and hides passengers' IDs.
	Secret []byte `json:"secret"`
}

// NewGroup checks a new group's settings and gives it an ID and a secret.
func NewGroup(timezone, currencyCode string) (Group, error) {
	if err := CheckTimezone(timezone); err != nil {
		return Group{}, err
	}
	currency, err := ParseCurrency(currencyCode)
	if err != nil {
		return Group{}, err
	}
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // never fails
	return Group{ID: strings.ToLower(rand.Text()[:12]), Timezone: timezone, Currency: currency, Secret: secret}, nil
}

// Record returns the group as the catalog's first record.
func (g Group) Record() Record { return NewRecord(RecordGroup, "", g) }

// Sign returns an HMAC of parts under the group's secret.
func (g Group) Sign(parts ...string) Digest {
	digest := NewDigest(parts...)
	mac := hmac.New(sha256.New, g.Secret)
	mac.Write(digest[:])
	return Digest(mac.Sum(nil))
}
