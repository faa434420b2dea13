package doctor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/store/ledger"
)

// The difference between the terminal's clock and the ledger's above which the result is a warning, and an error.
const (
	clockSkewWarningThreshold = 5 * time.Second
	clockSkewErrorThreshold   = time.Minute
	clockSkewPrecision        = 100 * time.Millisecond
)

func (c *checker) checkLedger(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	if err := c.settings.CheckLedgerFile(c.dataDir); err != nil {
		c.addUserError("ledger", err)
		return
	}
	store, err := c.settings.OpenLedger(c.dataDir)
	if err != nil {
		c.addUserError("ledger", err)
		return
	}
	defer store.Close()
	isUsable := c.checkGroup(ctx, store)
	if !c.settings.IsStandalone() {
		c.checkServer(ctx, store)
	}
	if isUsable {
		c.checkFormat(ctx, store)
	}
}

// checkServer runs the checks that only read. They precede the first write, after which a Ping includes a commit.
func (c *checker) checkServer(ctx context.Context, store *ledger.Ledger) {
	var checks sync.WaitGroup
	nodeChecker := &checker{}
	checks.Go(func() { nodeChecker.checkNodes(ctx, store) }) // An unreachable node takes all of responseTimeout.
	if c.checkRoundTrip(ctx, "MySQL", store.Ping) {
		c.checkServerSettings(ctx, store)
		c.checkClock(ctx, store)
	}
	checks.Wait()
	c.report = append(c.report, nodeChecker.report...)
}

// checkGroup reports whether store holds the ledger of this terminal's group. If not, it adds an error.
func (c *checker) checkGroup(ctx context.Context, store *ledger.Ledger) bool {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	var groupID string
	hasGroup, err := store.HasGroup(ctx)
	if hasGroup {
		groupID, err = store.GetGroupID(ctx)
	}
	switch {
	case (err != nil || !hasGroup) && c.settings.IsStandalone():
		c.addError("ledger", fmt.Sprintf("the file is empty or damaged (%v)", err), remedyRestore)
	case err != nil:
		c.addError("ledger", fmt.Sprintf("cannot use %s (%v)", c.settings.Redacted().MySQL, err), getRemedy(err))
	case app.IsMoveIncomplete(c.dataDir, c.settings):
		c.addError("ledger", "the move to servers was interrupted", "run `wicket servers move` again")
	case !hasGroup:
		c.addError("ledger", "the database has no group",
			"load the latest dump and run `wicket restore`, or correct the address with `wicket servers set`")
	case groupID != c.settings.Group:
		c.addError("ledger", "the database belongs to another group", "correct the address with `wicket servers set`")
	default:
		return true
	}
	return false
}

func (c *checker) checkFormat(ctx context.Context, store *ledger.Ledger) {
	versions, err := store.GetFormatVersions(ctx)
	switch {
	case err != nil:
		c.addError("schema", describeReadError(err), remedyGrant)
	case versions.IsNewer():
		detail := fmt.Sprintf("the ledger has format %d, and this program knows %d",
			max(versions.Schema, versions.MinWriter), ledger.CurrentFormat)
		c.addError("schema", detail, "install the newer Wicket here; nothing in this data directory is lost")
	case versions.IsOlder():
		detail := fmt.Sprintf("the ledger has format %d, and this program needs %d",
			versions.Schema, ledger.CurrentFormat)
		c.addError("schema", detail, "run `wicket upgrade`")
	default:
		c.addOK("schema", fmt.Sprintf("format %d", versions.Schema))
		c.checkWritable(ctx, store)
	}
}

func (c *checker) checkWritable(ctx context.Context, store *ledger.Ledger) {
	status, err := store.GetStatus(ctx, station.SystemTerminalID)
	if err != nil {
		c.addError("ledger", err.Error(), "let the load finish, or load the dump again")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	if err := store.CheckWritable(ctx); err != nil {
		c.addWriteError(err)
		return
	}
	if status.Recovering {
		c.addRecoveryError(ctx, store, status.Epoch)
		return
	}
	c.addOK("ledger", "answers, and can be written")
}

func (c *checker) addWriteError(err error) {
	detail := fmt.Sprintf("cannot be written (%v)", err)
	switch {
	case c.settings.IsStandalone():
		c.addError("ledger", detail, "free some space, and check the owner and the mode of the data directory's files")
	case ledger.IdentifyFault(err) == ledger.FaultTimeout:
		c.addError("ledger", "answers, but a commit hangs", "free space on the server's disk, and read its error log")
	default:
		c.addError("ledger", detail, getRemedy(err))
	}
}

func (c *checker) checkClock(ctx context.Context, store *ledger.Ledger) {
	const remedy = "turn on network time on this machine and on the server; " +
		"cut-offs, holds and business days follow the clock"
	serverTime, err := store.GetServerTime(ctx)
	if err != nil {
		c.addWarning("clock", "the ledger's "+describeReadError(err), remedyStartServer)
		return
	}
	skew := c.options.Now().Sub(serverTime).Abs().Round(clockSkewPrecision)
	detail := fmt.Sprintf("%v from the ledger's", skew)
	switch {
	case skew > clockSkewErrorThreshold:
		c.addError("clock", detail, remedy)
	case skew > clockSkewWarningThreshold:
		c.addWarning("clock", detail, remedy)
	default:
		c.addOK("clock", detail)
	}
}
