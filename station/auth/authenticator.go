// Package auth checks operators' PINs, and throttles wrong attempts.
package auth

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/moby/sys/atomicwriter"

	"wicket/station"
	"wicket/station/client"
)

const (
	failuresFile = "sign-ins.json"
	// After maxFreeFailures wrong PINs, each further one doubles the delay, from initialDelay up to maxDelay.
	maxFreeFailures = 2
	initialDelay    = 15 * time.Second
	maxDelay        = 15 * time.Minute
	maxDoublings    = 10
)

// Authenticator checks PINs against the terminal's own copy of the catalog, so it works offline.
// It stores failures in the data directory, so a restart does not reset them.
type Authenticator struct {
	client *client.Client
	path   string

	mu       sync.Mutex
	failures map[string]failedLogins // by operator; all unknown IDs share one element
}

type failedLogins struct {
	Count  int       `json:"wrong"`
	LastAt time.Time `json:"last"`
}

// New returns the authenticator of the terminal whose data directory is directory.
func New(storeClient *client.Client, directory string) *Authenticator {
	return &Authenticator{
		client:   storeClient,
		path:     filepath.Join(directory, failuresFile),
		failures: map[string]failedLogins{},
	}
}

// SignIn returns the operator who has that id and pin.
func (a *Authenticator) SignIn(id, pin string) (station.Operator, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A file error is only logged: a full disk must not lock out the staff, and the counts in memory still throttle.
	if err := a.loadFailures(); err != nil {
		a.client.Log.Warn("cannot read the record of wrong PINs", "cause", err)
	}
	operator, isKnown := a.client.Catalog().FindOperator(id)
	now := a.client.Now()
	failures := a.failures[operator.ID]
	if delay := failures.getRemainingDelay(now); delay > 0 {
		return station.Operator{}, station.Errorf(station.CodeRateLimited,
			"too many wrong PINs; try again in %d seconds", int(delay.Seconds())+1)
	}
	if !operator.HasPIN(pin) || !isKnown || operator.Disabled {
		a.setFailures(operator.ID, failedLogins{Count: failures.Count + 1, LastAt: now})
		return station.Operator{}, station.Errorf(
			station.CodeUnauthorized,
			"the operator or the PIN is wrong; try again",
		)
	}
	if failures.Count > 0 {
		a.setFailures(operator.ID, failedLogins{LastAt: now})
	}
	return operator, nil
}

// SignInSupervisor is SignIn for what only a supervisor may do or approve.
func (a *Authenticator) SignInSupervisor(id, pin string) (station.Operator, error) {
	operator, err := a.SignIn(id, pin)
	if err != nil {
		return station.Operator{}, err
	}
	if operator.Role != station.RoleSupervisor {
		return station.Operator{}, station.Errorf(
			station.CodeForbidden,
			"%s is not a supervisor; call one",
			operator.ID,
		)
	}
	return operator, nil
}

func (f failedLogins) getRemainingDelay(now time.Time) time.Duration {
	if f.Count <= maxFreeFailures {
		return 0
	}
	delay := min(initialDelay<<min(f.Count-maxFreeFailures-1, maxDoublings), maxDelay)
	// Without Abs, correcting a fast clock would lock a clerk out for the size of the correction.
	return delay - now.Sub(f.LastAt).Abs()
}

func (a *Authenticator) setFailures(operatorID string, failures failedLogins) {
	a.failures[operatorID] = failures
	if err := a.saveFailures(); err != nil {
		a.client.Log.Warn("cannot record a wrong PIN", "cause", err)
	}
}

// loadFailures merges the file, which other processes also write, into a.failures.
func (a *Authenticator) loadFailures() error {
	data, err := os.ReadFile(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the failed sign-ins: %w", err)
	}
	var stored map[string]failedLogins
	if err := json.Unmarshal(data, &stored); err != nil {
		return fmt.Errorf("decode %s: %w", a.path, err)
	}
	for id, failures := range stored {
		if failures.LastAt.After(a.failures[id].LastAt) {
			a.failures[id] = failures
		}
	}
	return nil
}

func (a *Authenticator) saveFailures() error {
	data, err := json.Marshal(a.failures)
	if err != nil {
		return fmt.Errorf("encode the failed sign-ins: %w", err)
	}
	return station.WrapError("write the failed sign-ins", atomicwriter.WriteFile(a.path, data, 0o600))
}
