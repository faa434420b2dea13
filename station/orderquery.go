package station

import "slices"

// TailDigits is the shortest tail of an order ID that can be searched for.
const TailDigits = 4

// SearchMonths is how far back a search by tail, name or phone goes.
const SearchMonths = 6

// MaxPageSize is the most orders in one response.
const MaxPageSize = 200

// OrderQuery selects orders. Fields left zero match everything.
type OrderQuery struct {
	ID      OrderID
	Ticket  TicketNumber
	Code    PickupCode
	Tail    string // at least TailDigits last digits of the ID
	Phone   string
	Name    string // the buyer's or a passenger's, as NormalizeName writes it
	Carrier string
	Seller  string
	Since   OrderID // the lowest ID, which is a time
	Before  OrderID // the last ID of the page before
	Limit   int

	// A clerk's search sets at most one of these, and none of the selecting fields above except Since.

	NameWords   []string    // each begins a word of a name in the order, as SplitNameWords writes them
	PhoneForms  []string    // the buyer's phone is one of these
	PassengerID Digest      // the hash of the ID on a valid real-name ticket
	Reference   string      // of a payment of the sale, as NormalizeName writes it
	Departure   DepartureID // of a ticket
}

// MatchesTicket reports whether ticket has the query's PassengerID or Departure.
func (q OrderQuery) MatchesTicket(ticket Ticket) bool {
	return !q.PassengerID.IsZero() && ticket.PassengerIDHash == q.PassengerID || ticket.Departure == q.Departure
}

// HasName reports whether the buyer or one passenger of the order has all of the prefixes of words.
func (o Order) HasName(words []string) bool {
	return HasNameWords(o.Buyer.Name, words) ||
		slices.ContainsFunc(o.Tickets, func(ticket Ticket) bool { return HasNameWords(ticket.Name, words) })
}
