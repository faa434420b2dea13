package station

import (
	"strconv"
	"time"
)

// TicketNumber is the 8-digit number on a ticket. No two tickets share one.
type TicketNumber int32

// NumberDigits is the length of a ticket number, with its leading zeros.
const NumberDigits = 8

// LastTicketNumber ends the sequence.
const LastTicketNumber TicketNumber = 99_999_999

// ParseTicketNumber reads a number with or without its leading zeros.
func ParseTicketNumber(text string) (TicketNumber, error) {
	number, err := strconv.ParseUint(NormalizeWidth(text), 10, 31)
	if err != nil || number == 0 || TicketNumber(number) > LastTicketNumber {
		return 0, Errorf(CodeInvalid, "%q is not a ticket number; it has up to 8 digits, like 00001234", text)
	}
	return TicketNumber(number), nil
}

// ParseTicketNumbers reads numbers with commas or spaces between them.
func ParseTicketNumbers(text string) (numbers []TicketNumber, err error) {
	for _, part := range SplitList(text) {
		number, err := ParseTicketNumber(part)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func (n TicketNumber) String() string { return PadNumber(int64(n), NumberDigits) }

// MarshalText keeps the leading zeros.
func (n TicketNumber) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads what MarshalText wrote, including zero for no ticket.
func (n *TicketNumber) UnmarshalText(text []byte) error {
	number, err := strconv.ParseInt(string(text), 10, 32)
	*n = TicketNumber(number)
	return WrapError("decode ticket number", err)
}

// NumberRange is the ticket numbers from First to Last, both included.
type NumberRange struct {
	First TicketNumber `json:"first"`
	Last  TicketNumber `json:"last"`
}

// Len returns how many numbers the range has.
func (r NumberRange) Len() int { return int(r.Last-r.First) + 1 }

func (r NumberRange) String() string {
	if r.First == r.Last {
		return r.First.String()
	}
	return r.First.String() + "-" + r.Last.String()
}

// MergeRanges joins ascending numbers into ranges.
func MergeRanges(numbers []TicketNumber) []NumberRange {
	var ranges []NumberRange
	for _, number := range numbers {
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last+1 == number {
			ranges[last].Last = number
		} else {
			ranges = append(ranges, NumberRange{number, number})
		}
	}
	return ranges
}

// ExpandRanges lists every number of the ranges.
func ExpandRanges(ranges ...NumberRange) []TicketNumber {
	var numbers []TicketNumber
	for _, r := range ranges {
		for number := r.First; number <= r.Last; number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// OrderID is 31 bits of seconds since 2020 and 32 bits of sequence.
type OrderID int64

const (
	orderEpoch = 1577808000 // 2020-01-01 00:00 +08:00
	// LocalSequenceStart marks a sequence that is a ticket number and not Redis's count.
	LocalSequenceStart = 1 << 31
)

// NewOrderID joins a time and a sequence number. A time outside the 31 bits is clamped.
func NewOrderID(timestamp time.Time, sequence uint32) OrderID {
	seconds := min(max(timestamp.Unix()-orderEpoch, 0), 1<<31-1)
	return OrderID(seconds<<32 | int64(sequence))
}

// NewOrderIDFromTicket derives an ID from an order's first ticket. It needs no server, and no clock can repeat it.
func NewOrderIDFromTicket(timestamp time.Time, first TicketNumber) OrderID {
	return NewOrderID(timestamp, LocalSequenceStart|uint32(first))
}

// ParseOrderID reads an order ID in decimal.
func ParseOrderID(text string) (OrderID, error) {
	id, err := strconv.ParseUint(NormalizeWidth(text), 10, 63)
	if err != nil {
		return 0, Errorf(CodeInvalid, "%q is not an order ID; it is a number like 949187772415000001", text)
	}
	return OrderID(id), nil
}

// Time returns the second in which the order was made.
func (id OrderID) Time() time.Time { return time.Unix(int64(id>>32)+orderEpoch, 0).UTC() }

func (id OrderID) String() string { return strconv.FormatInt(int64(id), 10) }

// MarshalText makes the ID a JSON string, which JavaScript cannot round.
func (id OrderID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (id *OrderID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseOrderID(string(text))
	return err
}
