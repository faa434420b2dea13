package station

import (
	"slices"
	"strconv"
	"time"
)

// The kinds of record that hold statements. Such a record is never changed or removed, and its ID is unique.
// So the records of a restored ledger and those of any journal can be merged, and no catalog keeps them in memory.
const (
	RecordStatement        RecordKind = "statement"       // Statement
	RecordStatementLines   RecordKind = "statement_lines" // []StatementLine, under the ID of the Statement's record
	RecordStatementClosing RecordKind = "statement_end"   // StatementClosing
)

// The audit log's actions for statements. The subject is the number, and the amount is what is payable.
const (
	ActionStatementIssue  = "statement_issue"
	ActionStatementPay    = "statement_pay"
	ActionStatementCancel = "statement_cancel"
)

// CarrierShare is what a carrier earns on one or more departures, or a change to that.
type CarrierShare struct {
	PassengerCount int   `json:"passengers,omitzero"`
	Gross          Money `json:"gross,omitzero"`
	Extras         Money `json:"extras,omitzero"`
	Tax            Money `json:"tax,omitzero"` // included in Gross and Extras
	Commission     Money `json:"commission,omitzero"`
	Charges        Money `json:"charges,omitzero"`
}

// Payable returns the amount that is due to the carrier. It is negative if the carrier owes the station.
func (s CarrierShare) Payable() Money { return s.Gross + s.Extras - s.Commission - s.Charges }

// Add returns s + other.
func (s CarrierShare) Add(other CarrierShare) CarrierShare { return s.addScaled(other, 1) }

// Subtract returns s - other.
func (s CarrierShare) Subtract(other CarrierShare) CarrierShare { return s.addScaled(other, -1) }

func (s CarrierShare) addScaled(other CarrierShare, factor Money) CarrierShare {
	return CarrierShare{
		PassengerCount: s.PassengerCount + int(factor)*other.PassengerCount,
		Gross:          s.Gross + factor*other.Gross,
		Extras:         s.Extras + factor*other.Extras,
		Tax:            s.Tax + factor*other.Tax,
		Commission:     s.Commission + factor*other.Commission,
		Charges:        s.Charges + factor*other.Charges,
	}
}

// StatementLine is the part of a carrier's share of one departure that no earlier statement has.
type StatementLine struct {
	Departure     DepartureID `json:"departure"`
	Trip          string      `json:"trip"`
	DepartureTime time.Time   `json:"departs"`
	// IsAdjustment is set if the departure's service date is within an earlier statement.
	IsAdjustment bool `json:"adjustment,omitempty"`
	CarrierShare
}

// SumStatementLines returns the total of lines, and the total of the adjustments among them.
func SumStatementLines(lines []StatementLine) (total, adjustments CarrierShare) {
	for _, line := range lines {
		total = total.Add(line.CarrierShare)
		if line.IsAdjustment {
			adjustments = adjustments.Add(line.CarrierShare)
		}
	}
	return total, adjustments
}

// StatementID is random. It tells apart two statements that got one number, before and after a restore.
type StatementID int64

// StatementNumber counts the statements of a group, from 1.
type StatementNumber int

const statementNumberDigits = 6

func (n StatementNumber) String() string { return PadNumber(int64(n), statementNumberDigits) }

// StatementState is the stage of a statement. The values are stored.
type StatementState string

// The states of a statement.
const (
	StatementIssued    StatementState = "issued"
	StatementPaid      StatementState = "paid"
	StatementCancelled StatementState = "cancelled" // its lines go on the next statement
)

// Statement is a numbered settlement with one carrier. Its figures never change.
type Statement struct {
	ID      StatementID     `json:"id"`
	Number  StatementNumber `json:"number"`
	Carrier string          `json:"carrier"`
	// From and Through are the service dates for which it was issued.
	From    Date `json:"from"`
	Through Date `json:"through"`
	// CoveredFrom is the first service date of this statement and the carrier's earlier ones.
	CoveredFrom Date `json:"covered_from"`
	// Basis identifies the earlier statements whose lines were deducted from this one's; see ComputeBasis.
	Basis       StatementID  `json:"basis"`
	IssuedAt    time.Time    `json:"issued_at"`
	IssuedBy    string       `json:"issued_by"`
	Total       CarrierShare `json:"total"`
	Adjustments CarrierShare `json:"adjustments,omitzero"` // the part of Total that corrects earlier statements

	// NewStatementSet sets these.
	Label    string             `json:"-"` // Number, followed by a letter if another statement has it too
	Closings []StatementClosing `json:"-"` // oldest first
}

// StatementClosing records that a statement was paid or cancelled.
type StatementClosing struct {
	Statement StatementID    `json:"statement"`
	State     StatementState `json:"state"`
	At        time.Time      `json:"at"`
	Operator  string         `json:"operator"`
	Reference string         `json:"reference,omitempty"` // of the bank transfer or the cheque
}

// Record returns a new record that stores c.
func (c StatementClosing) Record() Record {
	return NewRecord(RecordStatementClosing, strconv.FormatInt(NewRandomID(), 10), c)
}

// RecordID returns the ID of the records of s and of its lines. It begins with the carrier's key.
func (s Statement) RecordID() string {
	return NewCarrierKey(s.Carrier) + "-" + strconv.FormatInt(int64(s.ID), 10)
}

// NewPrefixRange returns the range of the records of kind whose IDs are prefix, or prefix followed by ASCII.
func NewPrefixRange(kind RecordKind, prefix string) RecordRange {
	return RecordRange{Kind: kind, From: prefix, Until: prefix + "~"}
}

// GetClosing returns the closing that determines the state of s. A payment takes precedence over a cancellation.
// For an open statement it returns a closing with StatementIssued and no time.
func (s Statement) GetClosing() StatementClosing {
	if len(s.Closings) == 0 {
		return StatementClosing{Statement: s.ID, State: StatementIssued}
	}
	paidIndex := slices.IndexFunc(s.Closings, func(c StatementClosing) bool { return c.State == StatementPaid })
	return s.Closings[max(paidIndex, 0)]
}

// CountPayments returns the number of payments of s. Those with the same non-empty reference count as one.
// It exceeds 1 only if s was paid on a restored ledger before its first payment had been recovered.
func (s Statement) CountPayments() int {
	var references []string
	for _, closing := range s.Closings {
		isRepeated := closing.Reference != "" && slices.Contains(references, closing.Reference)
		if closing.State == StatementPaid && !isRepeated {
			references = append(references, closing.Reference)
		}
	}
	return len(references)
}

// ComputeBasis returns a value that identifies the set statements, in any order.
func ComputeBasis(statements []Statement) StatementID {
	var basis StatementID
	for _, statement := range statements {
		basis ^= statement.ID
	}
	return basis
}
