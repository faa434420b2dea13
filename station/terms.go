package station

import (
	"slices"
	"strings"
	"time"
)

// The names of the rules that determine a settlement.
const (
	// CommissionRule sets the station's share of a carrier's takings.
	CommissionRule = "commission_percent"
	// DepartureChargeRule sets the amount that a carrier pays the station for each departure.
	DepartureChargeRule = "departure_charge"
)

// ActionCommissionCutover is a note with the same time as a change of CommissionRule. It marks the change as applying
// only to later departures; format 1 stored none, and its changes apply to their whole day. The log does not show it.
const ActionCommissionCutover = "commission_cutover"

// The audit log's actions for a carrier's terms. The subject is the carrier. The values are stored.
const (
	ActionTermsSet   = "terms_set"
	ActionTermsClear = "terms_clear"
)

// CarrierRuleNames lists the rules for which a carrier can have its own value.
var CarrierRuleNames = []string{
	CommissionRule, DepartureChargeRule,
	"refund_early_minutes", "refund_early_percent", "refund_late_percent",
	"refund_missed_minutes", "refund_missed_percent", "refund_delay_minutes",
	"exchange_minutes", "exchange_times", "exchange_fee", "exchange_fee_percent",
}

// CheckCarrierRule returns an error unless name is one of CarrierRuleNames.
func CheckCarrierRule(name string) error {
	if slices.Contains(CarrierRuleNames, name) {
		return nil
	}
	// Errorf truncates a long string argument, but not an *Error.
	list := &Error{Code: CodeInvalid, Format: "%s", Args: []any{strings.Join(CarrierRuleNames, ", ")}}
	return Errorf(CodeInvalid, "%q is not a rule that a carrier can have; use one of: %v", name, list)
}

// NewCarrierKey returns the key of carrier in record IDs. It ignores letter case, width and extra spaces.
func NewCarrierKey(carrier string) string {
	return NewDigest("carrier", NormalizeName(carrier)).String()
}

// IsSameCarrier reports whether a and b differ at most in letter case, width and extra spaces.
func IsSameCarrier(a, b string) bool { return a == b || NormalizeName(a) == NormalizeName(b) }

// CarrierTerms is the history of the rules that one carrier has in place of the group's.
type CarrierTerms struct {
	Carrier string       `json:"carrier"`
	Changes []RuleChange `json:"changes"` // oldest first
}

// RuleChange is one change of a rule.
type RuleChange struct {
	At   time.Time `json:"at"`
	Day  Date      `json:"day"` // the business day
	Rule string    `json:"rule"`
	// Value is as Rules.Set reads it. Empty returns a carrier to the group's value.
	Value string `json:"value,omitempty"`
}

// Record returns the record that stores t.
func (t CarrierTerms) Record() Record { return NewRecord(RecordTerms, NewCarrierKey(t.Carrier), t) }

// GetValues returns the carrier's own values after all of t.Changes, by the names of their rules.
func (t CarrierTerms) GetValues() map[string]string {
	values := map[string]string{}
	for _, change := range t.Changes {
		values[change.Rule] = change.Value
		if change.Value == "" {
			delete(values, change.Rule)
		}
	}
	return values
}

// Override returns groupRules with the carrier's own values.
func (t CarrierTerms) Override(groupRules Rules, currency Currency) (Rules, error) {
	for name, value := range t.GetValues() {
		if err := groupRules.Set(name, value, currency); err != nil {
			return Rules{}, err
		}
	}
	return groupRules, nil
}

// IsDelayWaived reports whether a bus that is late by delay is refunded and exchanged without a fee.
func (r *Rules) IsDelayWaived(delay time.Duration) bool {
	return r.RefundDelayMinutes > 0 && delay >= Minutes(r.RefundDelayMinutes)
}

// GetExchangeFee returns the fee for exchanging a ticket that cost fare. It never exceeds fare.
func (r *Rules) GetExchangeFee(fare Money, currency Currency) Money {
	return min(currency.ToMoney(r.ExchangeFee)+fare.Share(Percent(r.ExchangeFeePercent)), fare)
}
