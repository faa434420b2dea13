package journal

// Values of storage.EntryState as SQL literals. SQLite uses the partial
// index open_states only if the query has the index's condition as a literal.
const (
	firstState       = "1"  // storage.StatePending
	firstClosedState = "6"  // storage.StateCommitted; the states below it are open
	lastState        = "10" // storage.StateKeyOnly
)
