// Package bench measures Wicket against a baseline. The two run alternately on the same servers and under
// the same load, so their ratio is meaningful even on a machine whose absolute rates vary.
//
// A scenario compares variants. An iteration is one timed run of one variant, and a round is one iteration of
// each variant. The output and the flags call these "sides" and "turns", and the clients "buyers".
package bench

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

// Config describes one run.
type Config struct {
	Binary    harness.Binary
	LabBinary string // the path of wicketlab, which serves the baseline
	Dir       string // an empty directory, for the files of every server and terminal
	Engine    testserver.Engine
	Output    io.Writer

	Scenarios         []string
	ClientCounts      []int // the concurrency levels
	RoundCount        int
	IterationDuration time.Duration
	SoakDuration      time.Duration
	LegCount          int  // of each ticket
	TerminalCount     int  // in the terminals scenario
	BacklogSize       int  // the number of offline sales in the offline scenario
	SkipBaselines     bool // omit the first variant of each comparison
}

type scenario struct {
	name        string
	description string
	run         func(*environment, context.Context) error
}

var scenarios = []scenario{
	{"http", "complete sales over HTTP, through one terminal", (*environment).measureHTTP},
	{"process", "complete sales in process", (*environment).measureInProcess},
	{"outage", "the share of the demand that is sold with both servers dead", (*environment).measureOutage},
	{"terminals", "many terminals with one buyer each", (*environment).measureManyTerminals},
	{"departure", "every buyer on one departure", (*environment).measureOneDeparture},
	{"sold-out", "refusals on a full bus", (*environment).measureSoldOut},
	{"allotted", "sales that fill allotted buses, beside plain sales", (*environment).measureAllotted},
	{"hold", "a hold and then its order, beside plain sales", (*environment).measureHolds},
	{"refund", "refunds, beside plain sales", (*environment).measureRefunds},
	{"search", "a search of a day's departures, beside plain sales", (*environment).measureDepartureSearch},
	{"modes", "sales without Redis and standalone, beside online", (*environment).measureModes},
	{"offline", "sales offline, and their upload while selling goes on", (*environment).measureOffline},
	{"frozen", "the first and later sales after both servers freeze", (*environment).measureFrozenServers},
	{"numbers", "numbers alone: by row lock, by version and retry, and by INCR", (*environment).measureNumbers},
	{"soak", "full load for a while: rate, memory, and whether the terminal stays online", (*environment).measureSoak},
}

// DescribeScenarios returns a line for each scenario, with its name and description.
func DescribeScenarios() string {
	var text strings.Builder
	for _, scenario := range scenarios {
		fmt.Fprintf(&text, "  %-10s %s\n", scenario.name, scenario.description)
	}
	return text.String()
}

func selectScenarios(names []string) ([]scenario, error) {
	var selected []scenario
	for _, name := range names {
		if name == "all" {
			return scenarios, nil
		}
		index := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if index < 0 {
			return nil, fmt.Errorf("there is no scenario %q; choose from:\n%s", name, DescribeScenarios())
		}
		selected = append(selected, scenarios[index])
	}
	return selected, nil
}

// Run runs config.Scenarios, each on new servers, and prints each result to config.Output when it is known.
func Run(ctx context.Context, config Config) error {
	selected, err := selectScenarios(config.Scenarios)
	if err != nil {
		return err
	}
	fmt.Fprintf(config.Output,
		"%d cores, engine %s with every commit synced, %d legs a ticket, median of %d turns of %s\n",
		runtime.NumCPU(), config.Engine, config.LegCount, config.RoundCount, config.IterationDuration)
	for i, scenario := range selected {
		fmt.Fprintf(config.Output, "\n%s: %s\n", scenario.name, scenario.description)
		env := &environment{Config: config}
		env.Dir = filepath.Join(config.Dir, fmt.Sprint(scenario.name, i))
		if err := env.runScenario(ctx, scenario); err != nil {
			return fmt.Errorf("%s: %w", scenario.name, err)
		}
	}
	return nil
}
