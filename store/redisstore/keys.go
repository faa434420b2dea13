package redisstore

import (
	"strconv"

	"wicket/station"
)

// Terminals of different versions share these keys, so their names must not change.

func (s *Store) counterKey() string { return s.keyPrefix + "counter" }

// returnedNumbersKey is a sorted set of the ticket numbers that were allocated and not used.
func (s *Store) returnedNumbersKey() string { return s.keyPrefix + "spares" }

func (s *Store) probeKey() string { return s.keyPrefix + "probe" }

func (s *Store) seatsKey(id station.DepartureID) string { return s.formatKey("seats", int64(id)) }

func (s *Store) holdsKey(id station.DepartureID) string { return s.formatKey("holds", int64(id)) }

func (s *Store) orderSequenceKey(day station.Date) string { return s.formatKey("orders", int64(day)) }

func (s *Store) poolCursorKey(pool station.CodePool) string { return s.formatKey("pool", int64(pool)) }

func (s *Store) sellerHoldsKey(tag station.SellerTag) string {
	return s.formatKey("seller-holds", int64(tag))
}

func (s *Store) formatKey(name string, id int64) string {
	return s.keyPrefix + name + ":" + strconv.FormatInt(id, 10)
}

// keyList builds the KEYS of one script call. Its indexes start at 1, as in Lua.
type keyList struct {
	keys    []string
	indexes map[string]int // of the keys that addKey has added
}

// addKey appends key unless an earlier call has, and returns its index.
func (l *keyList) addKey(key string) int {
	if index, ok := l.indexes[key]; ok {
		return index
	}
	if l.indexes == nil {
		l.indexes = map[string]int{}
	}
	l.keys = append(l.keys, key)
	l.indexes[key] = len(l.keys)
	return len(l.keys)
}

// addDepartureKeys adds a departure's seats key and, directly after it, its holds key. It returns the first's index.
func (s *Store) addDepartureKeys(list *keyList, id station.DepartureID) int {
	previousCount := len(list.keys)
	seatsIndex := list.addKey(s.seatsKey(id))
	if seatsIndex > previousCount {
		list.keys = append(list.keys, s.holdsKey(id))
	}
	return seatsIndex
}
