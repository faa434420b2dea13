package station

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
)

// CommitSeq orders one terminal's transactions. It only grows, so a ledger whose
// value is below one that it has confirmed has been rolled back.
type CommitSeq int64

// Cursor is a position in the event stream: the last CommitSeq that was read of each writer. A writer's
// transactions commit in that order, so no event can appear behind a cursor, however late it is uploaded.
type Cursor map[TerminalID]CommitSeq

// A cursor's text is this version, then each writer's ID and CommitSeq.
const (
	cursorVersion   = 1
	cursorPartBytes = 4 + 8
)

func (c Cursor) String() string {
	raw := []byte{cursorVersion}
	for _, writer := range slices.Sorted(maps.Keys(c)) {
		raw = binary.BigEndian.AppendUint32(raw, uint32(writer))
		raw = binary.BigEndian.AppendUint64(raw, uint64(c[writer]))
	}
	return base64.RawURLEncoding.EncodeToString(raw)
}

// ParseCursor reads what String wrote. Empty text is the beginning of the stream.
func ParseCursor(text string) (Cursor, error) {
	cursor := Cursor{}
	if text == "" {
		return cursor, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw)%cursorPartBytes != 1 || raw[0] != cursorVersion {
		return nil, Errorf(CodeInvalid, "that is not a cursor; send the one from the last page, or none to start again")
	}
	for part := range slices.Chunk(raw[1:], cursorPartBytes) {
		cursor[TerminalID(binary.BigEndian.Uint32(part))] = CommitSeq(binary.BigEndian.Uint64(part[4:]))
	}
	return cursor, nil
}
