// Package commit takes a terminal's entries through its journal to the ledger, exactly once.
//
// An entry takes one of two routes:
//
//   - [Pipeline.Commit] journals it as pending and lets the ledger decide. This is the online route.
//   - [Pipeline.Enqueue] journals it as queued, and it is final at once. Package sync/upload sends it later.
//
// Commit has three stages. Concurrent calls form batches, and the stages of different batches overlap.
//
//  1. The journalWriter appends the batch with one disk sync. Journal writes are serial.
//  2. The [Sender] applies the batch in one fenced transaction. Two batches of sales may insert their rows
//     concurrently, but all transactions pass the fence serially, in the order of their commit sequence numbers.
//  3. The result is recorded. A success is deferred to the next journal write, because after a crash the
//     ledger can be asked again. A rejection is synced first, because a recovery replays pending entries.
//
// A pending entry that gets no response is in doubt, and is never sent again: a rejection of the second copy would
// prove nothing about the first. The Sender commits a tombstone under the entry's sequence number instead.
// Either the tombstone commits, and the entry never can, or the ledger reports that it has the entry.
//
// The [Session] decides whether the ledger may be used at all, which sets the terminal's mode.
// storage.EntryState lists the states of an entry and their transitions.
//
// Lock order: one of Pipeline.backlogMu, Pipeline.resolveMu and Pipeline.lossMu; then one of Pipeline.mu,
// journalWriter.mu and the inventory's mutex. Separately, Session.checkInMu comes before the client's
// refresh mutex. Sender.mu is a leaf.
package commit
