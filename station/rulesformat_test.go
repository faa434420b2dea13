package station

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRules_UnmarshalJSON_BlockSize(t *testing.T) {
	explicit := DefaultRules()
	explicit.BlockSize = format1BlockSize
	for body, expected := range map[string]int{
		`{"block_size": 1000}`:                            defaultBlockSize,
		`{"block_size": 300}`:                             300,
		string(NewRecord(RecordRules, "", explicit).Body): format1BlockSize,
	} {
		actual := DefaultRules()
		require.NoError(t, json.Unmarshal([]byte(body), &actual))
		require.Equal(t, expected, actual.BlockSize, body)
	}
}
