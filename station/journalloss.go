package station

import (
	"fmt"
	"strings"
)

// The audit log's actions for a loss of journal entries.
const (
	ActionJournalLoss       = "journal_loss"
	ActionJournalLossClosed = "journal_loss_closed"
)

// JournalLoss is a range of a terminal's entries that its journal no longer has, or cannot decode.
type JournalLoss struct {
	FirstSeq Seq `json:"first_seq"`
	LastSeq  Seq `json:"last_seq"`
	// Truncated means that the journal lost the entries' changes to its reserved resources too.
	Truncated bool `json:"truncated,omitempty"`
	// OpenEnded means that entries after LastSeq may be lost too.
	OpenEnded bool `json:"open_ended,omitempty"`
	// Numbers are those of the block that the entries may have issued.
	Numbers []NumberRange `json:"numbers,omitempty"`
	// MaxCounterNumber is the highest number that the terminal is known to have issued from the counter.
	MaxCounterNumber TicketNumber `json:"max_counter_number,omitzero"`
}

// FormatSeqs returns the range of sequence numbers, with a plus sign if it is open-ended.
func (l *JournalLoss) FormatSeqs() string {
	switch {
	case l.OpenEnded:
		return fmt.Sprintf("%d-%d+", l.FirstSeq, l.LastSeq)
	case l.FirstSeq == l.LastSeq:
		return fmt.Sprint(l.FirstSeq)
	}
	return fmt.Sprintf("%d-%d", l.FirstSeq, l.LastSeq)
}

// FormatNumbers merges the ranges past maxRangeCount into one, so that the text fits the ledger's columns.
func (l *JournalLoss) FormatNumbers() string {
	const maxRangeCount = 4
	var texts []string
	for i, numbers := range l.Numbers[:min(len(l.Numbers), maxRangeCount)] {
		if i == maxRangeCount-1 {
			numbers.Last = l.Numbers[len(l.Numbers)-1].Last
		}
		texts = append(texts, numbers.String())
	}
	return strings.Join(texts, ", ")
}

func (l *JournalLoss) String() string {
	text := "journal entries " + l.FormatSeqs() + " are lost or corrupt"
	if len(l.Numbers) > 0 {
		text += "; they may have issued tickets " + l.FormatNumbers()
	}
	return text
}
