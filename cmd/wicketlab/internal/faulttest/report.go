package faulttest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Violation is a kind of violated guarantee. Its value is its label in the report.
type Violation string

// The violations that a run checks for.
const (
	ViolationRepeatedNumber       Violation = "repeated numbers"
	ViolationDoubleSoldSeat       Violation = "double-sold seats"
	ViolationLostSale             Violation = "lost sales"
	ViolationUnexplainedNumber    Violation = "unexplained numbers"
	ViolationUnacknowledgedTicket Violation = "tickets that no buyer was told of"
	ViolationUnsellableSeat       Violation = "legs that did not sell to the last seat"
	ViolationUnbalancedMoney      Violation = "money out of balance"
	ViolationIncorrectResponse    Violation = "wrong answers"
	ViolationStall                Violation = "stalls"
	ViolationSlowFailover         Violation = "slow failovers"
	ViolationFalseRecovery        Violation = "recoveries of a complete ledger"
	ViolationCrash                Violation = "crashes"
	ViolationAuditFailed          Violation = "failed audits"
)

// allViolations is in the order of the report.
var allViolations = []Violation{
	ViolationRepeatedNumber, ViolationDoubleSoldSeat, ViolationLostSale, ViolationUnexplainedNumber,
	ViolationUnacknowledgedTicket, ViolationUnsellableSeat, ViolationUnbalancedMoney, ViolationIncorrectResponse,
	ViolationStall, ViolationSlowFailover, ViolationFalseRecovery, ViolationCrash, ViolationAuditFailed,
}

// maxPrintedDetails limits the details that Report.String prints for each Violation.
const maxPrintedDetails = 5

// Report is the result of a run.
type Report struct {
	Seed           uint64
	Duration       time.Duration
	SaleCount      int
	TicketCount    int
	TransferCount  int            // of the messages that moved seats from one terminal to another
	FaultCounts    map[string]int // by the name of the fault kind
	ResponseCounts map[string]int // by operation and outcome
	Failovers      []Failover     // in order of time; empty without a MySQL cluster

	logTails string // empty unless the run failed

	mu         sync.Mutex
	violations map[Violation][]string // a detail for each occurrence
}

// addViolation is safe for concurrent use.
func (r *Report) addViolation(violation Violation, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.violations == nil {
		r.violations = map[Violation][]string{}
	}
	r.violations[violation] = append(r.violations[violation], fmt.Sprintf(format, args...))
}

// OK reports whether the run found no violation.
func (r *Report) OK() bool { return len(r.violations) == 0 }

// String formats the counts of faults, responses and violations, with the first details of each violation.
func (r *Report) String() string {
	var text strings.Builder
	writeCounts(&text, "Faults", r.FaultCounts)
	writeCounts(&text, "Answers", r.ResponseCounts)
	writeFailovers(&text, r.Failovers)
	fmt.Fprintf(&text, "Seed %d: %d faults, %d sales, %d tickets and %d transfers in %s\n",
		r.Seed, sumCounts(r.FaultCounts), r.SaleCount, r.TicketCount, r.TransferCount, r.Duration.Round(time.Second))
	for _, violation := range allViolations {
		details := r.violations[violation]
		fmt.Fprintf(&text, "%9d %s\n", len(details), violation)
		for _, detail := range details[:min(len(details), maxPrintedDetails)] {
			fmt.Fprintf(&text, "            %s\n", detail)
		}
	}
	return text.String() + r.logTails
}

func writeCounts(text *strings.Builder, title string, counts map[string]int) {
	fmt.Fprintln(text, title)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(text, "%9d %s\n", counts[name], name)
	}
}
