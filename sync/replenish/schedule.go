package replenish

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"wicket/station"
)

// The times between two plans of one departure, unless something that they depend on changes. Each reads all of
// its seats. Sales do not need a new plan, because whoever drains the open pool asks for its refill.
const (
	nearInterval    = 30 * time.Minute
	advanceInterval = 24 * time.Hour
	// firstRetryInterval applies to a terminal that lacks part of its share. It doubles with each retry.
	firstRetryInterval = 250 * time.Millisecond
)

// planInputs is what a departure's plan depends on, besides the state of its seats.
type planInputs struct {
	horizon      horizon
	legs         station.Legs
	seats        string // the number of seats, and the blocked ones
	percents     [3]int // the rules that size an allotment
	stationCount int
	participants string // empty for horizonAdvance, whose seats stay where they are
	reclaimCount int
	epoch        station.Epoch
}

// newPlanInputs returns the inputs that come from the catalog.
func newPlanInputs(target target, rules *station.Rules) planInputs {
	return planInputs{
		horizon:      target.horizon,
		legs:         target.ride.Legs,
		seats:        fmt.Sprint(target.ride.Seats, target.ride.Blocked),
		percents:     [3]int{rules.AllotPercent, rules.AdvanceAllotPercent, rules.FreeChildPercent},
		stationCount: len(target.demand),
	}
}

// schedule says when each departure is planned next. It is safe for concurrent use.
type schedule struct {
	mu    sync.Mutex
	plans map[station.DepartureID]scheduledPlan
}

type scheduledPlan struct {
	inputs        planInputs
	dueAt         time.Time
	retryInterval time.Duration // zero if the terminal had its share
}

func (s *schedule) isDue(departure station.DepartureID, inputs planInputs) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	plan := s.plans[departure]
	return plan.inputs != inputs || !time.Now().Before(plan.dueAt)
}

// record schedules the plan after one that was made from inputs. isSettled means that it left nothing to do.
func (s *schedule) record(departure station.DepartureID, inputs planInputs, isSettled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	interval := nearInterval
	if inputs.horizon == horizonAdvance {
		interval = advanceInterval
	}
	next := scheduledPlan{inputs: inputs}
	if !isSettled {
		next.retryInterval = firstRetryInterval
		if previous := s.plans[departure]; previous.inputs == inputs {
			next.retryInterval = min(max(firstRetryInterval, 2*previous.retryInterval), interval)
		}
		interval = next.retryInterval
	}
	next.dueAt = time.Now().Add(interval)
	if s.plans == nil {
		s.plans = map[station.DepartureID]scheduledPlan{}
	}
	s.plans[departure] = next
}

// advance makes the plan of departure due after delay, unless it is due sooner.
func (s *schedule) advance(departure station.DepartureID, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	plan, isScheduled := s.plans[departure]
	if dueAt := time.Now().Add(delay); isScheduled && dueAt.Before(plan.dueAt) {
		plan.dueAt = dueAt
		plan.retryInterval = 0
		s.plans[departure] = plan
	}
}

// retain forgets the departures that are not in targets.
func (s *schedule) retain(targets map[station.DepartureID]target) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.plans, func(departure station.DepartureID, _ scheduledPlan) bool {
		_, isTarget := targets[departure]
		return !isTarget
	})
}
