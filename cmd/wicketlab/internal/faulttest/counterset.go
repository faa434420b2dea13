package faulttest

import (
	"maps"
	"sync"
)

// counterSet counts events by name. It is safe for concurrent use, and its zero value is empty.
type counterSet struct {
	mu     sync.Mutex
	counts map[string]int
}

func (s *counterSet) increment(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	s.counts[name]++
}

func (s *counterSet) snapshot() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}

func (s *counterSet) total() int { return sumCounts(s.snapshot()) }

func sumCounts(counts map[string]int) int {
	total := 0
	for _, count := range counts {
		total += count
	}
	return total
}
