package commit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

// peerReconnectTimeout is how long a session waits for other terminals after an outage.
const peerReconnectTimeout = 3 * time.Second

func TestSession_OfflineUntilCheckIn(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		session := seller.Pipeline.Session
		require.Equal(t, station.ModeOnline, session.Mode())

		seller.Disconnect()
		require.Equal(t, station.ModeOffline, session.Mode())

		time.Sleep(time.Minute)
		require.True(t, seller.Client.LedgerBreaker.IsUp())
		require.Equal(t, station.ModeOffline, session.Mode())

		seller.CheckIn()
		require.Equal(t, station.ModeOnline, session.Mode())
	})
}

func TestSession_ModeWithoutCache(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.Client.CacheBreaker.Trip(storagetest.ErrConnection)

		require.Equal(t, station.ModeNoRedis, seller.Pipeline.Session.Mode())
		require.Equal(t, station.ModeStandalone, group.OpenStandaloneSeller().Pipeline.Session.Mode())
	})
}

func TestCheckIn_ReadOnlyLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.Restart()
		group.Script.SetDefault(storagetest.LedgerSaveHeartbeat, storagetest.Fail(storage.ErrDiskFailure))

		_, err := seller.Pipeline.Session.CheckIn(t.Context())

		require.ErrorIs(t, err, storage.ErrDiskFailure)
		require.False(t, seller.Pipeline.Session.IsTrusted())
	})
}

func TestCheckIn_LedgerLostOwnCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		restoreLedger := group.Ledger.CreateBackup()
		require.NoError(t, commitEntry(seller, newSale(seller, 1)))
		restoreLedger()

		status, err := seller.Pipeline.Session.CheckIn(t.Context())

		require.NoError(t, err)
		require.True(t, status.Recovering)
		require.False(t, seller.Pipeline.Session.IsTrusted())
	})
}

func TestCheckIn_LedgerLostPeerCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		peer := group.OpenSeller(station.TerminalWindow)
		restoreLedger := group.Ledger.CreateBackup()
		require.NoError(t, commitEntry(peer, newSale(peer, 1)))
		seller.CheckIn()
		restoreLedger()

		seller.CheckIn()

		require.True(t, seller.Pipeline.Session.LedgerStatus().Recovering)
	})
}

func TestCheckIn_JournalIsBehindLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		copyEntry := seller.Pipeline.NewEntry(station.KindAuditEvent)
		copyEntry.Seq = 1
		fence := storage.Fence{Writer: seller.Terminal.ID, CommitSeq: 1, Revision: station.AnyRevision}
		require.NoError(t, group.Ledger.Apply(t.Context(), fence, storage.NewAttempts(copyEntry)))

		seller.CheckIn()

		storagetest.RequireErrorCode(t, station.CodeHalted, seller.Pipeline.Session.HaltError())
		require.NoError(t, seller.Pipeline.Session.SendHeartbeat(t.Context()))
		require.Zero(t, group.Script.CountCalls(storagetest.LedgerSaveHeartbeat), "a copy must send no heartbeat")
	})
}

// reconnectBeforePeer ends an outage for one of two running terminals, which then waits for the other.
func reconnectBeforePeer(t *testing.T, group *storagetest.Group) (seller, peer *storagetest.Seller) {
	t.Helper()
	seller = group.OpenSeller(station.TerminalWindow)
	peer = group.OpenSeller(station.TerminalWindow)
	for _, terminal := range []*storagetest.Seller{seller, peer} {
		terminal.Pipeline.Session.SetRunning(true)
		require.NoError(t, terminal.Pipeline.Session.SendHeartbeat(t.Context()))
		terminal.Disconnect()
	}
	time.Sleep(time.Minute)
	seller.CheckIn()
	require.True(t, seller.Pipeline.Session.IsWaitingForPeers())
	require.False(t, seller.Pipeline.Session.IsTrusted())
	return seller, peer
}

func TestCheckIn_PeerReconnects(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller, peer := reconnectBeforePeer(t, group)

		peer.CheckIn()
		seller.CheckIn()

		require.True(t, peer.Pipeline.Session.IsTrusted())
		require.True(t, seller.Pipeline.Session.IsTrusted())
	})
}

func TestCheckIn_PeerTimeout(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller, _ := reconnectBeforePeer(t, group)

		time.Sleep(peerReconnectTimeout - time.Millisecond)
		seller.CheckIn()
		require.False(t, seller.Pipeline.Session.IsTrusted())

		time.Sleep(time.Millisecond)
		seller.CheckIn()
		require.True(t, seller.Pipeline.Session.IsTrusted())
	})
}
