package catalog

import (
	"cmp"
	"slices"

	"wicket/station"
)

// Prices is the price list with the defaults and the timetable's fare types, less the items that were removed.
type Prices struct {
	FareTypes []station.FareTypeDefinition // the full fare is the first
	Extras    []station.ExtraDefinition
	station.PaymentTerms

	// aliases has the fare types by their names in the timetable, such as half for a column "Child".
	aliases map[station.FareType]station.FareType
}

// indexPrices derives c.Prices and c.scopedOverrides.
func (c *Catalog) indexPrices() {
	c.Prices = Prices{
		FareTypes: mergeItems(c.listDefaultFareTypes(), c.PriceList.FareTypes),
		Extras:    mergeItems(nil, c.PriceList.Extras),
	}
	for i := range c.Prices.FareTypes {
		c.completeFareType(&c.Prices.FareTypes[i])
	}
	c.Prices.aliases = map[station.FareType]station.FareType{}
	for _, fares := range c.Timetable.TypeFares {
		c.Prices.aliases[station.NormalizeID[station.FareType](fares.Name)] = fares.FareType
	}
	c.Prices.Currency = c.Group.Currency
	defaultMethods := make([]station.MethodDefinition, len(station.PaymentMethods))
	for i, method := range station.PaymentMethods {
		defaultMethods[i].ID = method
	}
	c.Prices.Methods = mergeItems(defaultMethods, c.PriceList.Methods)
	c.scopedOverrides = indexScopedOverrides(c.FareOverrides)
	c.Prices.SmallestCoin = c.Group.Currency.ToMoney(c.Rules.SmallestCoin)
}

// completeFareType fills in the half fare's percentage, which is a rule, and a name that only the timetable has.
func (c *Catalog) completeFareType(fareType *station.FareTypeDefinition) {
	if fareType.ID == station.FareHalf && fareType.Price == nil {
		fareType.Percent = new(station.Rate(c.Rules.HalfFarePercent) * station.RatePerPercent)
	}
	for _, fares := range c.Timetable.TypeFares {
		if fares.FareType == fareType.ID && !fareType.ID.IsBuiltIn() {
			fareType.Names.English = cmp.Or(fareType.Names.English, fares.Name)
		}
	}
}

// listDefaultFareTypes returns full, half and free, and then the other types that the timetable has fares for.
func (c *Catalog) listDefaultFareTypes() []station.FareTypeDefinition {
	type item = station.Item[station.FareType]
	definitions := []station.FareTypeDefinition{
		{Item: item{ID: station.FareFull}, Percent: new(station.MaxRate)},
		{Item: item{ID: station.FareHalf}},
		{Item: item{ID: station.FareFreeChild}, Percent: new(station.Rate(0)), Seatless: true},
	}
	for _, fares := range c.Timetable.TypeFares {
		if _, found := station.FindItem(definitions, fares.FareType); !found {
			definitions = append(definitions, station.FareTypeDefinition{Item: item{ID: fares.FareType}})
		}
	}
	return definitions
}

// mergeItems applies defined to defaults, in place: each replaces the default with its ID, or is appended.
// The result has no removed item.
func mergeItems[ID ~string, D station.Definition[ID]](defaults, defined []D) []D {
	for _, definition := range defined {
		id := definition.GetItem().ID
		if index := slices.IndexFunc(defaults, func(other D) bool { return other.GetItem().ID == id }); index >= 0 {
			defaults[index] = definition
		} else {
			defaults = append(defaults, definition)
		}
	}
	return slices.DeleteFunc(defaults, func(definition D) bool { return definition.GetItem().Removed })
}

// FindFareType returns a fare type that is on sale, by its ID or its name in the timetable, in any letter case.
// An empty fareType is the full fare.
func (p *Prices) FindFareType(fareType station.FareType) (station.FareTypeDefinition, error) {
	if fareType == "" || fareType == station.FareFull {
		return p.FareTypes[0], nil
	}
	id := station.NormalizeID[station.FareType](string(fareType))
	definition, found := station.FindItem(p.FareTypes, id)
	if !found && id != "" {
		definition, found = station.FindItem(p.FareTypes, p.aliases[id])
	}
	if !found {
		return definition, station.Errorf(station.CodeInvalid, "%q is not a fare type; use one of: %v",
			string(fareType), station.JoinItemIDs(p.FareTypes))
	}
	return definition, nil
}

// FindExtra returns an extra that is on sale, in any letter case.
func (p *Prices) FindExtra(id station.ExtraID) (station.ExtraDefinition, error) {
	definition, found := station.FindItem(p.Extras, station.NormalizeID[station.ExtraID](string(id)))
	if !found {
		return definition, station.Errorf(station.CodeInvalid, "%q is not an extra; use one of: %v",
			string(id), station.JoinItemIDs(p.Extras))
	}
	return definition, nil
}

// ListOptionalExtras returns the extras that a buyer can ask for, which are all but the automatic fees.
func (p *Prices) ListOptionalExtras() []station.ExtraDefinition {
	return slices.DeleteFunc(
		slices.Clone(p.Extras),
		func(extra station.ExtraDefinition) bool { return extra.Automatic },
	)
}

// IsSeatless reports whether a passenger of fareType takes a child's place. It also knows the removed types.
func (c *Catalog) IsSeatless(fareType station.FareType) bool {
	definition, _ := station.FindItem(c.PriceList.FareTypes, fareType)
	return fareType == station.FareFreeChild || definition.Seatless
}

// PriceFare returns what a passenger of a fare type pays for ride.
func (c *Catalog) PriceFare(ride station.Ride, fareType station.FareTypeDefinition) (station.Money, error) {
	if fare, isListed := c.Timetable.FindTypeFare(fareType.ID, ride.Departure, ride.Legs); isListed {
		// An override changes the timetable's other fares in the same proportion as its full fare.
		if listedFullFare, _ := c.Timetable.Fare(ride.Departure, ride.Legs); listedFullFare > 0 {
			fare = fare.Scale(ride.Fare, listedFullFare)
		}
		return fare, nil
	}
	switch {
	case fareType.Price != nil:
		return *fareType.Price, nil
	case fareType.Percent != nil:
		return ride.Fare.ShareAt(*fareType.Percent), nil
	}
	return 0, station.Errorf(station.CodeNoFare, "the timetable has no %s fare from %s to %s; sell another fare type",
		string(fareType.ID), c.StopName(ride.From()), c.StopName(ride.To()))
}

// DescribeItem returns the ID and the names of a fare type, an extra or a payment method, even of a removed one.
func (c *Catalog) DescribeItem[ID station.ItemID](id ID) station.Item[string] {
	return station.Item[string]{ID: string(id), Names: c.getItemNames(id)}
}

func (c *Catalog) getItemNames[ID station.ItemID](id ID) station.Names {
	switch id := any(id).(type) {
	case station.FareType:
		definition, found := station.FindItem(c.Prices.FareTypes, id)
		if !found {
			definition, _ = station.FindItem(c.PriceList.FareTypes, id)
		}
		return definition.Names
	case station.ExtraID:
		definition, _ := station.FindItem(c.PriceList.Extras, id)
		return definition.Names
	default:
		definition, _ := station.FindItem(c.PriceList.Methods, id.(station.PaymentMethod))
		return definition.Names
	}
}
