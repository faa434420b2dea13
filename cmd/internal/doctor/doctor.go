// Package doctor checks a terminal's data directory, servers and printer, and gives a remedy for each problem.
// It continues after a failed check, so it also diagnoses a data directory that cannot be opened.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket/cmd/internal/app"
)

// Level is the severity of a check's result.
type Level string

// The levels. LevelError marks a problem that stops sales, or that can lose or expose them.
const (
	LevelOK      Level = "ok"
	LevelWarning Level = "warning"
	LevelError   Level = "fault"
)

// CheckResult is the result of one check.
type CheckResult struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Report lists the results of all checks, in the order in which the problems should be fixed.
type Report []CheckResult

// OK reports whether no result has LevelError.
func (r Report) OK() bool {
	return !slices.ContainsFunc(r, func(result CheckResult) bool { return result.Level == LevelError })
}

const (
	// responseTimeout limits one check of a server. It covers a handshake with TLS at a round trip of 600 ms.
	responseTimeout = 10 * time.Second
	// serverTimeout limits the total duration of the checks of one server.
	serverTimeout = 45 * time.Second
)

// The remedies that several checks share.
const (
	remedyStartServer = "start the server, or correct the address and password with `wicket servers set`"
	remedyGrant       = "give the account what docs/security.md lists"
	remedyRestore     = "put it back with `wicket restore`"
	remedySync        = "start the terminal, or run `wicket sync`, while the ledger answers"
)

// checker runs the checks of one data directory, and collects their results in report.
type checker struct {
	dataDir  string
	settings app.Settings
	options  app.Options
	report   Report
}

// RunChecks runs every check on dataDir. It takes no lock, so another process may be selling from dataDir.
func RunChecks(ctx context.Context, dataDir string, options app.Options) Report {
	if options.Now == nil {
		options.Now = time.Now
	}
	settings, err := app.ReadSettings(dataDir)
	c := &checker{dataDir: dataDir, settings: settings, options: options}
	if err != nil {
		c.addUserError("folder", err) // Check names are values of the --json output.
		return c.report
	}
	c.checkFiles()
	c.checkDisk()
	c.checkLedger(ctx)
	c.checkRedis(ctx)
	c.checkTerminal(ctx)
	c.checkPrinter(ctx)
	return c.report
}

func (c *checker) addOK(check, detail string) {
	c.report = append(c.report, CheckResult{Check: check, Level: LevelOK, Detail: detail})
}

func (c *checker) addWarning(check, detail, remedy string) {
	c.report = append(c.report, CheckResult{Check: check, Level: LevelWarning, Detail: detail, Remedy: remedy})
}

func (c *checker) addError(check, detail, remedy string) {
	c.report = append(c.report, CheckResult{Check: check, Level: LevelError, Detail: detail, Remedy: remedy})
}

// addUserError adds an error whose message has the form "cause; remedy", as that of a station.Error does.
func (c *checker) addUserError(check string, err error) {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	c.addError(check, cause, remedy)
}

func describeReadError(err error) string { return fmt.Sprintf("cannot be read (%v)", err) }
