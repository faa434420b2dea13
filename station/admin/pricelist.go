package admin

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// priceListSection is one of the three lists of a station.PriceList.
type priceListSection[ID ~string, D station.Definition[ID]] struct {
	action    string // begins the actions of the audit log
	getStored func(*station.PriceList) *[]D
	getActive func(*catalog.Prices) []D
}

var (
	fareTypeSection = priceListSection[station.FareType, station.FareTypeDefinition]{
		action:    "fare_type",
		getStored: func(list *station.PriceList) *[]station.FareTypeDefinition { return &list.FareTypes },
		getActive: func(prices *catalog.Prices) []station.FareTypeDefinition { return prices.FareTypes },
	}
	extraSection = priceListSection[station.ExtraID, station.ExtraDefinition]{
		action:    "extra",
		getStored: func(list *station.PriceList) *[]station.ExtraDefinition { return &list.Extras },
		getActive: func(prices *catalog.Prices) []station.ExtraDefinition { return prices.Extras },
	}
	methodSection = priceListSection[station.PaymentMethod, station.MethodDefinition]{
		action:    "method",
		getStored: func(list *station.PriceList) *[]station.MethodDefinition { return &list.Methods },
		getActive: func(prices *catalog.Prices) []station.MethodDefinition { return prices.Methods },
	}
)

// findStored returns the stored definition of id, or the zero definition if there is none or it was removed.
func (s priceListSection[ID, D]) findStored(snapshot *catalog.Catalog, id ID) (definition D) {
	if stored, _ := station.FindItem(*s.getStored(&snapshot.PriceList), id); !stored.GetItem().Removed {
		return stored
	}
	return definition
}

// put adds to tx the price list with definition, and its event.
func (s priceListSection[ID, D]) put(snapshot *catalog.Catalog, tx *Tx, definition D) error {
	item := definition.GetItem()
	active := s.getActive(&snapshot.Prices)
	if _, isActive := station.FindItem(active, item.ID); !isActive && len(active) >= station.MaxPriceListItems {
		return station.Errorf(station.CodeInvalid, "there can be at most %d of these; remove one first",
			station.MaxPriceListItems)
	}
	list := snapshot.PriceList
	stored := slices.Clone(*s.getStored(&list))
	if index := slices.IndexFunc(stored, func(other D) bool { return other.GetItem().ID == item.ID }); index >= 0 {
		stored[index] = definition
	} else {
		stored = append(stored, definition)
	}
	*s.getStored(&list) = stored
	tx.Put(station.NewRecord(station.RecordPrices, "", list))
	event := station.AuditEvent{Action: s.action + "_remove", Subject: string(item.ID)}
	if !item.Removed {
		event.Action = s.action + "_set"
		event.Detail = string(station.NewRecord("", "", definition).Body)
	}
	tx.LogEvent(event)
	return nil
}

// ItemChange names an item of the price list, and changes its names. Here and in the types that embed it,
// values are as a supervisor types them, and a nil field keeps the item's value.
type ItemChange struct {
	ID                       string
	EnglishName, ChineseName *string
}

// applyTo returns item, which is zero if it is new, with the change.
func (c ItemChange) applyTo[ID ~string](item station.Item[ID]) (changed station.Item[ID], err error) {
	item.ID, err = station.ParseID[ID](c.ID)
	if err != nil {
		return item, err
	}
	assignIfSet(&item.Names.English, c.EnglishName)
	assignIfSet(&item.Names.Chinese, c.ChineseName)
	item.Names, err = item.Names.Clean()
	return item, err
}

func assignIfSet[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

// parseIfSet sets *target to the parsed text, or to nil if text is empty. A nil text changes nothing.
func parseIfSet[T any](target **T, text *string, parse func(string) (T, error)) error {
	if text == nil {
		return nil
	}
	*target = nil
	if *text == "" {
		return nil
	}
	value, err := parse(*text)
	*target = &value
	return err
}

// checkPricePlausible returns NeedsApproval for a price that is far from previous, unless actor has confirmed it.
func checkPricePlausible(
	snapshot *catalog.Catalog,
	actor station.Actor,
	id string,
	price, previous station.Money,
) error {
	if actor.Approver != "" || previous == 0 || station.IsPlausibleAmount(price, previous) {
		return nil
	}
	currency := snapshot.Group.Currency
	return station.Errorf(station.CodeNeedsApproval, "%s would cost %s instead of %s; check the amount",
		id, currency.Format(price), currency.Format(previous))
}

// ExtraChange defines or changes an extra.
type ExtraChange struct {
	ItemChange
	Price        *string
	TaxPercent   *string // empty for the rule tax_percent
	Revenue      *string // "station" or "carrier"
	Stop         *string // empty for every stop
	IsRefundable *bool
	IsAutomatic  *bool
}

// SetExtra defines or changes an extra. Those that are sold keep their terms.
// An implausible price fails with NeedsApproval; see [Actor.Confirm].
func (s *Service) SetExtra(ctx context.Context, actor station.Actor, change ExtraChange) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		previous := extraSection.findStored(snapshot, station.NormalizeID[station.ExtraID](change.ID))
		extra, err := change.buildDefinition(snapshot, previous)
		if err != nil {
			return err
		}
		switch {
		case extra.Price == 0:
			return station.Errorf(station.CodeInvalid, "%s needs a price above zero", string(extra.ID))
		case extra.Stop != "" && !extra.Automatic:
			return station.Errorf(station.CodeInvalid, "only an automatic fee has a stop; leave the stop empty")
		}
		if err := checkPricePlausible(snapshot, actor, string(extra.ID), extra.Price, previous.Price); err != nil {
			return err
		}
		return extraSection.put(snapshot, tx, extra)
	})
}

func (c ExtraChange) buildDefinition(
	snapshot *catalog.Catalog, extra station.ExtraDefinition,
) (changed station.ExtraDefinition, err error) {
	extra.Item, err = c.applyTo(extra.Item)
	if err != nil {
		return extra, err
	}
	if c.Price != nil {
		extra.Price, err = snapshot.Group.Currency.Parse(*c.Price)
		if err != nil {
			return extra, err
		}
	}
	if err := parseIfSet(&extra.TaxRate, c.TaxPercent, station.ParseRate); err != nil {
		return extra, err
	}
	if c.Revenue != nil {
		extra.ForCarrier, err = station.ParseRevenue(*c.Revenue)
		if err != nil {
			return extra, err
		}
	}
	if c.IsRefundable != nil {
		extra.NonRefundable = !*c.IsRefundable
	}
	assignIfSet(&extra.Automatic, c.IsAutomatic)
	if c.Stop == nil {
		return extra, nil
	}
	extra.Stop = snapshot.ResolveStop(*c.Stop)
	if extra.Stop == "" {
		return extra, nil
	}
	return extra, snapshot.CheckStop(extra.Stop)
}

// RemoveExtra ends the sale of an extra. Those that are sold can still be refunded.
func (s *Service) RemoveExtra(ctx context.Context, actor station.Actor, id station.ExtraID) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		extra, err := snapshot.Prices.FindExtra(id)
		if err != nil {
			return err
		}
		extra.Removed = true
		return extraSection.put(snapshot, tx, extra)
	})
}

// MethodChange defines or changes a payment method.
type MethodChange struct {
	ItemChange
	NeedsReference *bool
}

// SetMethod defines or changes a payment method.
func (s *Service) SetMethod(ctx context.Context, actor station.Actor, change MethodChange) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) (err error) {
		method := methodSection.findStored(snapshot, station.NormalizeID[station.PaymentMethod](change.ID))
		method.Item, err = change.applyTo(method.Item)
		if err != nil {
			return err
		}
		assignIfSet(&method.NeedsReference, change.NeedsReference)
		if method.ID == station.MethodCash && method.NeedsReference {
			return station.Errorf(station.CodeInvalid, "cash has no reference")
		}
		return methodSection.put(snapshot, tx, method)
	})
}

// RemoveMethod ends the use of a payment method. An order that it paid is still refunded to it.
func (s *Service) RemoveMethod(ctx context.Context, actor station.Actor, id station.PaymentMethod) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		method, err := snapshot.Prices.FindMethod(id)
		if err != nil {
			return err
		}
		if method.ID == station.MethodCash {
			return newNotRemovableError(string(method.ID))
		}
		method.Removed = true
		return methodSection.put(snapshot, tx, method)
	})
}

func newNotRemovableError(id string) error {
	return station.Errorf(station.CodeInvalid, "every group has %s, so it cannot be removed", id)
}
