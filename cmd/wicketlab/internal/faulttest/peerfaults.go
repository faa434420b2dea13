package faulttest

import (
	"context"
	"fmt"
	"time"

	"wicket/store/sqldb"
)

const (
	// transferDelay holds a kiosk's responses to its peers, and is shorter than their timeout.
	transferDelay = 120 * time.Millisecond
	// countTransfersSQL counts the transfers that the journal's terminal has received.
	countTransfersSQL = `SELECT COUNT(*) FROM entries WHERE is_stock AND instr(body, '"transfers":')
		AND json_extract(body, '$.transfers[0].owner') = json_extract(body, '$.terminal')`
)

// listPeerFaults returns the faults on the calls between terminals. A sender repeats each transfer until it is
// acknowledged, so a fault that loses or delays a response also causes repeated and late messages.
func listPeerFaults() []faultKind {
	getLink := func(t *terminal) *serverLink { return &t.peerLink }
	return append(listLinkFaults("peer", 30, getLink),
		faultKind{"peer-kill-mid-transfer", 40, getTerminalMutex, faultParams.killMidTransfer},
		faultKind{"station-offline", 40, getMySQLMutex, faultParams.disconnectStation},
	)
}

// killMidTransfer delays every kiosk's responses to its peers, and meanwhile kills one terminal.
// That terminal has then sent seats that have not arrived, or has asked for some that will not.
func (p faultParams) killMidTransfer() error {
	for _, terminal := range p.cluster.terminals {
		if terminal.peerLink.faultMu.TryLock() {
			defer terminal.peerLink.faultMu.Unlock()
			terminal.peerLink.proxy.DelayResponses(transferDelay)
			defer terminal.peerLink.proxy.Restore()
		}
	}
	time.Sleep(transferDelay + p.duration/4)
	return p.killTerminal()
}

// disconnectStation cuts the first station's kiosks off from MySQL, so that they sell from each other's seats.
func (p faultParams) disconnectStation() error {
	for _, terminal := range p.cluster.terminals {
		if terminal.stopIndex == 0 && !terminal.isChannel() && terminal.mysqlLink.faultMu.TryLock() {
			defer terminal.mysqlLink.faultMu.Unlock()
			terminal.mysqlLink.proxy.Disconnect()
			defer terminal.mysqlLink.proxy.Restore()
		}
	}
	time.Sleep(p.duration)
	return nil
}

// countTransfers returns how many transfers of seats the terminals' journals show as received.
func (c *cluster) countTransfers(ctx context.Context) (transferCount int, err error) {
	for _, terminal := range c.terminals {
		err := terminal.withJournal(func(db *sqldb.SQLite) error {
			receivedCount, err := sqldb.QueryValue[int](ctx, db.Reader, countTransfersSQL)
			transferCount += receivedCount
			return err
		})
		if err != nil {
			return 0, fmt.Errorf("count the transfers of %s: %w", terminal.name, err)
		}
	}
	return transferCount, nil
}
