package catalog

import (
	"fmt"
	"strings"
	"time"

	"wicket/station"
)

// indexCarrierRules computes the rules of each carrier that has terms.
func (c *Catalog) indexCarrierRules() error {
	c.carrierRules = map[string]*station.Rules{}
	for key, terms := range c.terms {
		rules, err := terms.Override(c.Rules, c.Group.Currency)
		if err != nil {
			return fmt.Errorf("apply the terms of carrier %q: %w", terms.Carrier, err)
		}
		c.carrierRules[key] = &rules
	}
	return nil
}

// GetCarrierTerms returns the terms of carrier. They have no changes if it never had a rule of its own.
func (c *Catalog) GetCarrierTerms(carrier string) station.CarrierTerms {
	terms := c.terms[station.NewCarrierKey(carrier)]
	terms.Carrier = carrier
	return terms
}

// GetCarrierRules returns the group's rules with carrier's own values. The caller must not modify them.
func (c *Catalog) GetCarrierRules(carrier string) *station.Rules {
	if rules, found := c.carrierRules[station.NewCarrierKey(carrier)]; found {
		return rules
	}
	return &c.Rules
}

// GetTicketDelay returns how late the bus of ticket is at the ticket's boarding stop.
func (c *Catalog) GetTicketDelay(ticket station.Ticket) time.Duration {
	departure, err := c.FindDeparture(ticket.Departure)
	if err != nil {
		return 0
	}
	return departure.GetDelayAt(ticket.Legs.From)
}

// ResolveCarrierName returns the spelling that ListCarriers has for name, whatever its letter case, width and spacing.
// An unknown name may be a typo or a new carrier, so it fails with NeedsApproval until actor has confirmed it.
func (c *Catalog) ResolveCarrierName(actor station.Actor, name string) (string, error) {
	name, err := station.CleanName("carrier", name)
	if err != nil {
		return "", err
	}
	if name == "" {
		return "", station.Errorf(station.CodeInvalid, "the carrier's name is empty")
	}
	carriers := c.ListCarriers()
	match := ""
	for _, carrier := range carriers {
		if carrier == name || match == "" && station.IsSameCarrier(carrier, name) {
			match = carrier
		}
	}
	switch {
	case match != "":
		return match, nil
	case actor.Approver != "":
		return name, nil
	}
	return "", station.Errorf(station.CodeNeedsApproval,
		"there is no carrier %q, so this would add one; check the spelling. The carriers are: %s",
		name, strings.Join(carriers, ", "))
}

// CarrierSetting is a rule with the value that applies to one carrier.
type CarrierSetting struct {
	station.Setting
	IsOwn bool // false if the value is the group's
}

// ListCarrierSettings returns the rules that carrier can have, in the order of station.CarrierRuleNames.
func (c *Catalog) ListCarrierSettings(carrier string) []CarrierSetting {
	rules := *c.GetCarrierRules(carrier) // a copy, because the settings point into it
	ownValues := c.GetCarrierTerms(carrier).GetValues()
	settings := make([]CarrierSetting, len(station.CarrierRuleNames))
	for i, name := range station.CarrierRuleNames {
		settings[i].Setting, _ = rules.FindSetting(name) // Each of CarrierRuleNames is a rule.
		_, settings[i].IsOwn = ownValues[name]
	}
	return settings
}
