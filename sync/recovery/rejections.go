package recovery

import (
	"wicket/station"
	"wicket/station/storage"
)

// rejectionCache has the rejections that entries have had since the stage last changed. Nothing else changes the
// ledger during a recovery, so they would be repeated. The cache outlives an attempt at a merge: finding the cause
// of one rejection takes many round trips, and a slow link may never allow all of them without an interruption.
type rejectionCache struct {
	stage      stageIdentity
	rejections map[rejectionKey]error
}

// stageIdentity identifies a set of staged entries.
type stageIdentity struct {
	epoch  station.Epoch
	idHash station.EntryID // the XOR of their IDs, which are random
}

// rejectionKey identifies an entry as it was sent. A merge changes an entry only by removing claims, or by a repair.
type rejectionKey struct {
	id         station.EntryID
	claimCount int
}

func newRejectionKey(attempt *storage.Attempt) rejectionKey {
	return rejectionKey{id: attempt.ID, claimCount: len(attempt.AddedClaims)}
}

// setStage empties the cache unless it is for staged.
func (c *rejectionCache) setStage(epoch station.Epoch, staged []storage.Replay) {
	stage := stageIdentity{epoch: epoch}
	for _, replay := range staged {
		stage.idHash ^= replay.ID
	}
	if stage != c.stage {
		*c = rejectionCache{stage: stage}
	}
}

// removeFromStage empties the cache, because the entry id was applied or dropped.
func (c *rejectionCache) removeFromStage(id station.EntryID) {
	c.stage.idHash ^= id
	c.rejections = nil
}

func (c *rejectionCache) add(attempt *storage.Attempt, rejection error) {
	if c.rejections == nil {
		c.rejections = map[rejectionKey]error{}
	}
	c.rejections[newRejectionKey(attempt)] = rejection
}

// find returns the cached rejection of attempt, or nil.
func (c *rejectionCache) find(attempt *storage.Attempt) error {
	return c.rejections[newRejectionKey(attempt)]
}
