package station

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Rules are the settings that a supervisor can change. Settings describes each.
type Rules struct {
	HalfFarePercent     int    `json:"half_fare_percent"`
	FreeChildPercent    int    `json:"free_child_percent"`
	SaleOpensDays       int    `json:"sale_opens_days"`
	SaleClosesMinutes   int    `json:"sale_closes_minutes"`
	OrderTickets        int    `json:"order_tickets"`
	PartyTickets        int    `json:"party_tickets"`
	WindowHoldSeconds   int    `json:"window_hold_seconds"`
	APIHoldSeconds      int    `json:"api_hold_seconds"`
	SellerHoldSeats     int    `json:"seller_hold_seats"`
	ReservationMinutes  int    `json:"reservation_minutes"`
	TransferMinutes     int    `json:"transfer_minutes"`
	TransferMaxMinutes  int    `json:"transfer_max_minutes"`
	VoidMinutes         int    `json:"void_minutes"`
	CancelMinutes       int    `json:"cancel_minutes"`
	RefundEarlyMinutes  int    `json:"refund_early_minutes"`
	RefundEarlyPercent  int    `json:"refund_early_percent"`
	RefundLatePercent   int    `json:"refund_late_percent"`
	RefundMissedMinutes int    `json:"refund_missed_minutes"`
	RefundMissedPercent int    `json:"refund_missed_percent"`
	ExchangeMinutes     int    `json:"exchange_minutes"`
	ExchangeTimes       int    `json:"exchange_times"`
	RealNameRoutes      string `json:"real_name_routes"`
	DayCutHour          int    `json:"day_cut_hour"`
	CommissionPercent   Rate   `json:"commission_percent"`
	BlockSize           int    `json:"block_numbers"`
	AllotPercent        int    `json:"allot_near_percent"`
	AllotHours          int    `json:"allot_near_hours"`
	AdvanceAllotPercent int    `json:"advance_allot_percent"`
	StandbyPercent      int    `json:"standby_percent"`
	SkipGraceSeconds    int    `json:"skip_grace_seconds"`
	JournalDays         int    `json:"journal_days"`
	PersonalDays        int    `json:"personal_days"`

	DepartureCharge    DecimalAmount `json:"departure_charge,omitzero"`
	RefundDelayMinutes int           `json:"refund_delay_minutes,omitzero"`
	ExchangeFee        DecimalAmount `json:"exchange_fee,omitzero"`
	ExchangeFeePercent int           `json:"exchange_fee_percent,omitzero"`

	TaxPercent       Rate          `json:"tax_percent,omitzero"`
	SmallestCoin     DecimalAmount `json:"smallest_coin,omitzero"`
	LegalName        string        `json:"legal_name,omitzero"`
	TaxNumber        string        `json:"tax_number,omitzero"`
	TicketConditions string        `json:"ticket_conditions,omitzero"`
}

// MaxOrderTickets is the highest that the rules order_tickets and party_tickets can go.
const MaxOrderTickets = 100

// Setting is one rule, by the name that commands use.
type Setting struct {
	Name    string
	Meaning string

	// Exactly one of number, text, rate and amount is set. It points into the Rules.
	number       *int
	text         *string
	rate         *Rate
	amount       *DecimalAmount
	defaultValue int
	minValue     int
	maxValue     int // for a text, its length; zero is no limit
}

// Settings lists the rules, bound to r.
func (r *Rules) Settings() []Setting {
	const minutesPerDay = 24 * 60
	const maxConditionsLength = 300
	newSetting := func(name string, field *int, defaultValue, minValue, maxValue int, meaning string) Setting {
		return Setting{
			Name:         name,
			Meaning:      meaning,
			number:       field,
			defaultValue: defaultValue,
			minValue:     minValue,
			maxValue:     maxValue,
		}
	}
	maxHoldSeconds := int(MaxHold.Seconds())
	return []Setting{
		newSetting("half_fare_percent", &r.HalfFarePercent, 50, 0, 100,
			"Share of the full fare that a half fare costs"),
		newSetting("free_child_percent", &r.FreeChildPercent, 10, 0, 100,
			"Free children on a bus, as a share of its seats"),
		newSetting("sale_opens_days", &r.SaleOpensDays, 15, 0, 366,
			"Days ahead that a departure goes on sale"),
		newSetting("sale_closes_minutes", &r.SaleClosesMinutes, 5, 0, minutesPerDay,
			"Minutes before departure that sales close"),
		newSetting("order_tickets", &r.OrderTickets, 10, 1, MaxOrderTickets,
			"Most passengers in one order by the API or a command"),
		newSetting("party_tickets", &r.PartyTickets, MaxOrderTickets, 1, MaxOrderTickets,
			"Most passengers in one order at a window"),
		newSetting("window_hold_seconds", &r.WindowHoldSeconds, 180, 1, maxHoldSeconds,
			"How long a window holds seats"),
		newSetting("api_hold_seconds", &r.APIHoldSeconds, 900, 1, maxHoldSeconds,
			"The longest that the API holds seats"),
		newSetting("seller_hold_seats", &r.SellerHoldSeats, 500, 1, 20_000,
			"Most seats that one seller holds at once"),
		newSetting("reservation_minutes", &r.ReservationMinutes, 30, 0, 366*minutesPerDay,
			"Minutes before departure that an unpaid reservation expires"),
		newSetting("transfer_minutes", &r.TransferMinutes, 15, 0, minutesPerDay,
			"Fewest minutes to change buses in a connection"),
		newSetting("transfer_max_minutes", &r.TransferMaxMinutes, 360, 0, minutesPerDay,
			"Longest wait between the buses of a connection"),
		newSetting("void_minutes", &r.VoidMinutes, 10, 0, minutesPerDay,
			"Minutes in which a clerk can void a sale"),
		newSetting("cancel_minutes", &r.CancelMinutes, 30, 0, minutesPerDay,
			"Minutes in which a seller can cancel a sale by its key"),
		newSetting("refund_early_minutes", &r.RefundEarlyMinutes, 120, 0, 366*minutesPerDay,
			"Minutes before departure that the early fee ends"),
		newSetting("refund_early_percent", &r.RefundEarlyPercent, 10, 0, 100,
			"Fee for an early refund"),
		newSetting("refund_late_percent", &r.RefundLatePercent, 20, 0, 100,
			"Fee from then until departure"),
		newSetting("refund_missed_minutes", &r.RefundMissedMinutes, 60, 0, 366*minutesPerDay,
			"Minutes after departure that refunds end"),
		newSetting("refund_missed_percent", &r.RefundMissedPercent, 50, 0, 100,
			"Fee after departure"),
		newSetting("refund_delay_minutes", &r.RefundDelayMinutes, 0, 0, int(MaxDelay.Minutes()),
			"Minutes of delay that waive the fees; 0 for never"),
		newSetting("exchange_minutes", &r.ExchangeMinutes, 60, 0, 366*minutesPerDay,
			"Minutes before departure that exchanges end"),
		newSetting("exchange_times", &r.ExchangeTimes, 1, 0, 10,
			"How often a ticket can be exchanged"),
		{Name: "exchange_fee", amount: &r.ExchangeFee, Meaning: "Fixed fee for exchanging a ticket"},
		newSetting("exchange_fee_percent", &r.ExchangeFeePercent, 0, 0, 100,
			"Fee for an exchange, as a share of the fare"),
		{
			Name:    "real_name_routes",
			text:    &r.RealNameRoutes,
			Meaning: "Routes or trips that need a name and ID, with commas; * for all",
		},
		newSetting("day_cut_hour", &r.DayCutHour, 0, 0, 12,
			"Hour at which the business day begins"),
		{Name: CommissionRule, rate: &r.CommissionPercent, Meaning: "The station's share of a carrier's takings"},
		{Name: DepartureChargeRule, amount: &r.DepartureCharge, Meaning: "What a carrier pays for each departure"},
		{Name: "tax_percent", rate: &r.TaxPercent, Meaning: "Tax that fares and extras include"},
		{Name: "smallest_coin", amount: &r.SmallestCoin, Meaning: "Amount to which cash is rounded; 0 for none"},
		{Name: "legal_name", text: &r.LegalName, maxValue: MaxNameLength, Meaning: "The seller's name, for printing"},
		{Name: "tax_number", text: &r.TaxNumber, maxValue: MaxNameLength, Meaning: "The seller's tax number"},
		{
			Name:     "ticket_conditions",
			text:     &r.TicketConditions,
			maxValue: maxConditionsLength,
			Meaning:  "A line of conditions on each ticket",
		},
		newSetting("block_size", &r.BlockSize, defaultBlockSize, MaxOrderTickets, 20_000,
			"Numbers that a terminal reserves for outages"),
		newSetting("allot_percent", &r.AllotPercent, 80, 0, 100,
			"Share of free seats that terminals keep for outages"),
		newSetting("allot_hours", &r.AllotHours, 48, 1, 48,
			"Hours ahead for which seats are allotted"),
		newSetting("advance_allot_percent", &r.AdvanceAllotPercent, 15, 0, 100,
			"Share of free seats that terminals keep on later departures"),
		newSetting("standby_percent", &r.StandbyPercent, 25, 0, 100,
			"Share of free seats that a closed station keeps for its next day"),
		newSetting("skip_grace_seconds", &r.SkipGraceSeconds, 30, 1, 3600,
			"Time before an unused number is recorded as skipped"),
		newSetting("journal_days", &r.JournalDays, 90, 7, 3660,
			"Days that a terminal keeps its journal"),
		newSetting("personal_days", &r.PersonalDays, 400, 7, 36600,
			"Days after a ride that names, phones and IDs are erased for good"),
	}
}

// DefaultRules returns the rules of a new group.
func DefaultRules() Rules {
	rules := Rules{CommissionPercent: 8 * RatePerPercent}
	for _, setting := range rules.Settings() {
		if setting.number != nil {
			*setting.number = setting.defaultValue
		}
	}
	return rules
}

// Value returns the setting as Set reads it.
func (s Setting) Value() string {
	switch {
	case s.text != nil:
		return *s.text
	case s.rate != nil:
		return s.rate.String()
	case s.amount != nil:
		return cmp.Or(string(*s.amount), "0")
	}
	return strconv.Itoa(*s.number)
}

// FindSetting returns the rule called name, bound to r.
func (r *Rules) FindSetting(name string) (Setting, error) {
	settings := r.Settings()
	index := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == name })
	if index < 0 {
		return Setting{}, Errorf(CodeInvalid, "there is no rule %q; `wicket rules` lists them", name)
	}
	return settings[index], nil
}

// Set changes one rule by name. An amount is in currency. After an error r is unchanged.
func (r *Rules) Set(name, value string, currency Currency) error {
	setting, err := r.FindSetting(name)
	switch {
	case err != nil:
		return err
	case setting.text != nil && setting.maxValue > 0 && utf8.RuneCountInString(value) > setting.maxValue:
		return Errorf(CodeInvalid, "%s is too long; use at most %d characters", name, setting.maxValue)
	case setting.text != nil:
		*setting.text = strings.TrimSpace(ReplaceControls(value))
		return nil
	case setting.rate != nil:
		return setting.setRate(value)
	case setting.amount != nil:
		return setting.setAmount(value, currency)
	}
	number, err := strconv.Atoi(strings.TrimSuffix(NormalizeWidth(value), "%"))
	if err != nil || number < setting.minValue || number > setting.maxValue {
		return Errorf(CodeInvalid, "%s must be a whole number from %d to %d", name, setting.minValue, setting.maxValue)
	}
	*setting.number = number
	return nil
}

func (s Setting) setRate(value string) error {
	rate, err := ParseRate(value)
	if err != nil {
		return err
	}
	*s.rate = rate
	return nil
}

func (s Setting) setAmount(value string, currency Currency) error {
	amount, err := currency.Parse(value)
	if err != nil {
		return err
	}
	*s.amount = ""
	if amount != 0 {
		*s.amount = DecimalAmount(currency.Format(amount))
	}
	return nil
}

// CheckErasure returns a warning of what terminals would delete if the rule name were set to value, or nil.
func (r *Rules) CheckErasure(name, value string, currency Currency) (warning, err error) {
	updated := *r
	if err := updated.Set(name, value, currency); err != nil {
		return nil, err
	}
	switch {
	case updated.PersonalDays < r.PersonalDays:
		warning = Errorf(CodeNeedsApproval,
			"Within the hour, the names, phones and IDs of rides over %d days old are erased for good.",
			updated.PersonalDays)
	case updated.JournalDays < r.JournalDays:
		warning = Errorf(CodeNeedsApproval, "Terminals delete their copies of sales over %d days old, "+
			"which could repair a ledger restored from an older dump.", updated.JournalDays)
	}
	return warning, nil
}

// RequiresRealName reports whether tickets on the departure need a name and an ID.
func (r *Rules) RequiresRealName(d *Departure) bool {
	for name := range r.SplitRealNameRoutes() {
		name = strings.TrimSpace(name)
		if name == "*" || strings.EqualFold(name, d.Route) || strings.EqualFold(name, d.Trip) {
			return true
		}
	}
	return false
}

// SplitRealNameRoutes yields the names in RealNameRoutes, untrimmed.
func (r *Rules) SplitRealNameRoutes() iter.Seq[string] {
	return strings.FieldsFuncSeq(r.RealNameRoutes, func(c rune) bool { return c == ',' || c == '，' })
}

// GetPassengerLimit returns the most passengers that actor can put in one order.
func (r *Rules) GetPassengerLimit(actor Actor) int {
	if actor.Operator != "" {
		return r.PartyTickets
	}
	return r.OrderTickets
}

// ChildPlaces returns how many free children the departure takes.
func (r *Rules) ChildPlaces(d *Departure) int { return d.Seats * r.FreeChildPercent / 100 }

// Minutes converts the value of a rule in minutes.
func Minutes(count int) time.Duration { return time.Duration(count) * time.Minute }
