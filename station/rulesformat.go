package station

import "encoding/json"

// The defaults of format 1 for the rules allot_percent and allot_hours.
const (
	format1AllotPercent = 50
	format1AllotHours   = 6
)

// UnmarshalJSON decodes stored rules. A rule whose default has changed since format 1 is stored under a new key,
// and its value under the old key counts only if it is not the old default.
func (r *Rules) UnmarshalJSON(body []byte) error {
	type plainRules Rules
	stored := struct {
		*plainRules
		Format1BlockSize    int `json:"block_size"`
		Format1AllotPercent int `json:"allot_percent"`
		Format1AllotHours   int `json:"allot_hours"`
	}{(*plainRules)(r), format1BlockSize, format1AllotPercent, format1AllotHours}
	if err := json.Unmarshal(body, &stored); err != nil {
		return err
	}
	if stored.Format1BlockSize != format1BlockSize {
		r.BlockSize = stored.Format1BlockSize
	}
	if stored.Format1AllotPercent != format1AllotPercent {
		r.AllotPercent = stored.Format1AllotPercent
	}
	if stored.Format1AllotHours != format1AllotHours {
		r.AllotHours = stored.Format1AllotHours
	}
	return nil
}
