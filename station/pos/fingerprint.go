package pos

import (
	"encoding/json"
	"fmt"

	"wicket/station"
)

// fingerprintRequest returns the digest that tells a retry from another request under the same idempotency key.
// The secret keeps a passenger's ID from being guessed from the digest.
//
// The digest is a stored format. It depends on the JSON names and the order of the request's fields, and on the
// defaults of encoding/json v1. A new field must be omitted when it is zero.
func fingerprintRequest(secret []byte, kind station.EntryKind, request any) (station.Digest, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return station.Digest{}, fmt.Errorf("encode %s request: %w", kind, err)
	}
	return station.NewDigest(string(secret), string(kind), string(encoded)), nil
}
