// Package stopsearch finds stops by a short query: a code, part of a name, pinyin or initials.
package stopsearch

import (
	"cmp"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// Index is an immutable search index of stops.
type Index struct {
	entries []entry // sorted by name, then by ID
}

// entry is the searchable form of one stop.
type entry struct {
	stop           *timetable.Stop
	code, id, name string // normalized by foldText
	tokens         []token
}

// matchRank is the quality of a match. A lower value is better.
type matchRank int

const (
	exactMatch matchRank = iota
	prefixMatch
	substringMatch
	noMatch
)

// match is a candidate result of a search.
type match struct {
	stop       *timetable.Stop
	rank       matchRank
	salesCount int
}

// NewIndex returns an index of stops. It keeps pointers into the slice.
func NewIndex(stops []timetable.Stop) *Index {
	entries := make([]entry, len(stops))
	spellings := spellingCache{}
	for stopIndex := range stops {
		stop := &stops[stopIndex]
		entries[stopIndex] = entry{
			stop:   stop,
			code:   foldText(stop.Code),
			id:     foldText(string(stop.ID)),
			name:   foldText(stop.Name),
			tokens: tokenizeName(stop.Name, spellings),
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
	})
	return &Index{entries: entries}
}

// Search returns at most limit stops that match query: exact matches first, then prefix matches, then the others.
// Within a rank, they are in descending order of salesCounts. An empty query matches every stop.
func (i *Index) Search(query string, salesCounts map[station.StopID]int, limit int) []timetable.Stop {
	foldedQuery := foldText(query)
	if foldedQuery == "" && strings.TrimSpace(query) != "" {
		return nil // The query has no letter or digit.
	}
	var bestMatches []match
	for entryIndex := range i.entries {
		current := &i.entries[entryIndex]
		rank := current.rankMatch(foldedQuery)
		if rank == noMatch {
			continue
		}
		candidate := match{stop: current.stop, rank: rank, salesCount: salesCounts[current.stop.ID]}
		bestMatches = insertMatch(bestMatches, candidate, limit)
	}
	stops := make([]timetable.Stop, len(bestMatches))
	for matchIndex, result := range bestMatches {
		stops[matchIndex] = *result.stop
	}
	return stops
}

// insertMatch inserts candidate into the sorted matches, after any that compare equal, and keeps the first limit.
func insertMatch(matches []match, candidate match, limit int) []match {
	const existingFirst = -1
	index, _ := slices.BinarySearchFunc(matches, candidate, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.salesCount, a.salesCount), existingFirst)
	})
	if index >= limit {
		return matches
	}
	return slices.Insert(matches[:min(len(matches), limit-1)], index, candidate)
}

// rankMatch compares e with query, which must be folded.
func (e *entry) rankMatch(query string) matchRank {
	switch {
	case query == "":
		return prefixMatch
	case query == e.code || query == e.name || query == e.id:
		return exactMatch
	case strings.HasPrefix(e.code, query) || strings.HasPrefix(e.name, query):
		return prefixMatch
	case matchesAbbreviation(e.tokens, query, wordStart):
		return prefixMatch
	case strings.Contains(e.name, query) || matchesAbbreviation(e.tokens, query, insideWord):
		return substringMatch
	default:
		return noMatch
	}
}
