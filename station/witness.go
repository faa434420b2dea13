package station

// RecordWitness holds a terminal's WitnessReport. Its revision is the epoch of the recovery that it was made for.
const RecordWitness RecordKind = "witness"

// WitnessReport is what a terminal saw of the others before the ledger was restored.
// A recovery uses the reports to find the terminals that it need not wait for.
type WitnessReport struct {
	Terminal TerminalID `json:"terminal"`
	// Confirmed is the reporting terminal's highest acknowledged commit sequence number.
	Confirmed CommitSeq `json:"confirmed"`
	// HasView is false if the terminal knows nothing of the others. Otherwise a terminal that Idle lacks was active.
	HasView bool                        `json:"has_view,omitempty"`
	Idle    map[TerminalID]IdleTerminal `json:"idle,omitempty"`
}

// IdleTerminal is a terminal that was stopped or silent at a witness's last poll.
type IdleTerminal struct {
	CommitSeq CommitSeq `json:"commit_seq"` // the highest that the witness saw
	// IsVerified means that the witness saw CommitSeq in a ledger that had all of the terminal's commits.
	IsVerified bool `json:"verified,omitempty"`
}

// WitnessReports are the reports of one recovery, by their terminal.
type WitnessReports map[TerminalID]WitnessReport

// ProvesComplete reports whether a ledger that has terminal's commits through stored has all of them:
// one witness with a current view has verified that, and no witness saw the terminal active or further on.
func (reports WitnessReports) ProvesComplete(terminal TerminalID, stored CommitSeq) bool {
	isVerified := false
	for _, report := range reports {
		if !report.HasView {
			continue
		}
		idle, isIdle := report.Idle[terminal]
		if !isIdle || idle.CommitSeq > stored {
			return false
		}
		isVerified = isVerified || idle.IsVerified && !reports.isOutdated(report)
	}
	return isVerified
}

// isOutdated reports whether the ledger was in use after the view of report:
// a terminal that was idle in that view has a later commit.
func (reports WitnessReports) isOutdated(report WitnessReport) bool {
	for terminal, idle := range report.Idle {
		if reports[terminal].Confirmed > idle.CommitSeq {
			return true
		}
	}
	return false
}
