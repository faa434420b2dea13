package admin

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

// A fare type's percentage outside this range, other than zero, needs confirmation. 0.75 is usually meant as 75.
const (
	minPlausibleTypeRate = 2 * station.RatePerPercent
	maxPlausibleTypeRate = 2 * station.MaxRate
)

// FareTypeChange defines or changes a fare type. A percentage replaces a fixed price, and the reverse.
type FareTypeChange struct {
	ItemChange
	Percent, Price *string
	Limit          *string // empty or 0 for none
	TakesSeat      *bool
}

// SetFareType defines or changes a fare type. Tickets that are sold keep their fares.
// An implausible value fails with NeedsApproval; see [Actor.Confirm].
func (s *Service) SetFareType(ctx context.Context, actor station.Actor, change FareTypeChange) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		previous := fareTypeSection.findStored(snapshot, station.NormalizeID[station.FareType](change.ID))
		fareType, err := change.buildDefinition(snapshot.Group.Currency, previous)
		if err != nil {
			return err
		}
		if err := checkFareTypePlausible(snapshot, actor, fareType, previous); err != nil {
			return err
		}
		switch fareType.ID {
		case station.FareFull, station.FareFreeChild:
			fareType, err = checkFixedType(fareType, change)
		case station.FareHalf:
			fareType, err = putHalfFareRule(snapshot, tx, fareType)
		default:
			err = checkHasPrice(snapshot, fareType)
		}
		if err != nil {
			return err
		}
		return fareTypeSection.put(snapshot, tx, fareType)
	})
}

func (c FareTypeChange) buildDefinition(
	currency station.Currency, fareType station.FareTypeDefinition,
) (changed station.FareTypeDefinition, err error) {
	fareType.Item, err = c.applyTo(fareType.Item)
	if err != nil {
		return fareType, err
	}
	if c.Percent != nil || c.Price != nil {
		fareType.Percent = nil
		fareType.Price = nil
	}
	parsePercent := func(text string) (station.Rate, error) { return station.ParseRateUpTo(text, station.MaxFareRate) }
	if err := parseIfSet(&fareType.Percent, c.Percent, parsePercent); err != nil {
		return fareType, err
	}
	if err := parseIfSet(&fareType.Price, c.Price, currency.Parse); err != nil {
		return fareType, err
	}
	if fareType.Percent != nil && fareType.Price != nil {
		return fareType, station.Errorf(station.CodeInvalid, "give a percentage or a price, not both")
	}
	if c.TakesSeat != nil {
		fareType.Seatless = !*c.TakesSeat
	}
	if c.Limit != nil {
		fareType.Limit, err = strconv.Atoi(cmp.Or(station.NormalizeWidth(*c.Limit), "0"))
	}
	if err != nil || fareType.Limit < 0 || fareType.Limit > station.MaxSeats {
		return fareType, station.Errorf(station.CodeInvalid,
			"%s must be a whole number from %d to %d", "limit", 0, station.MaxSeats)
	}
	return fareType, nil
}

func checkFareTypePlausible(
	snapshot *catalog.Catalog, actor station.Actor, fareType, previous station.FareTypeDefinition,
) error {
	if fareType.Price != nil && previous.Price != nil {
		return checkPricePlausible(snapshot, actor, string(fareType.ID), *fareType.Price, *previous.Price)
	}
	rate := fareType.Percent
	isUnchanged := rate == nil || previous.Percent != nil && *previous.Percent == *rate
	if actor.Approver != "" || isUnchanged || *rate == 0 ||
		minPlausibleTypeRate <= *rate && *rate <= maxPlausibleTypeRate {
		return nil
	}
	return station.Errorf(station.CodeNeedsApproval, "%s would cost %s%% of the full fare; check the percentage",
		string(fareType.ID), rate.String())
}

// checkFixedType returns the full fare or the free child as it is stored, unless change gives it another price or seat.
func checkFixedType(fareType station.FareTypeDefinition, change FareTypeChange) (station.FareTypeDefinition, error) {
	isFull := fareType.ID == station.FareFull
	fixedRate := station.Rate(0)
	if isFull {
		fixedRate = station.MaxRate
	}
	changesPrice := fareType.Price != nil || fareType.Percent != nil && *fareType.Percent != fixedRate
	if changesPrice || change.TakesSeat != nil && *change.TakesSeat != isFull || isFull && fareType.Limit != 0 {
		return fareType, station.Errorf(station.CodeInvalid,
			"the price and the seat of %s are fixed; define another fare type", string(fareType.ID))
	}
	fareType.Percent = &fixedRate
	fareType.Seatless = !isFull
	return fareType, nil
}

// putHalfFareRule stores the percentage of fareType, the half fare, as the rule half_fare_percent, which is its
// only source. It returns fareType without it.
func putHalfFareRule(
	snapshot *catalog.Catalog, tx *Tx, fareType station.FareTypeDefinition,
) (station.FareTypeDefinition, error) {
	if fareType.Percent == nil {
		return fareType, nil
	}
	const name = "half_fare_percent"
	value := fareType.Percent.String()
	fareType.Percent = nil
	rules := snapshot.Rules
	if err := rules.Set(name, value, snapshot.Group.Currency); err != nil {
		return fareType, err
	}
	if rules.HalfFarePercent != snapshot.Rules.HalfFarePercent {
		tx.Put(station.NewRecord(station.RecordRules, "", rules))
		tx.LogEvent(station.AuditEvent{Action: "rule_set", Subject: name, Detail: value})
	}
	return fareType, nil
}

// checkHasPrice rejects a fare type that neither its definition nor the timetable prices.
func checkHasPrice(snapshot *catalog.Catalog, fareType station.FareTypeDefinition) error {
	isListed := slices.ContainsFunc(snapshot.Timetable.TypeFares, func(fares timetable.TypeFares) bool {
		return fares.FareType == fareType.ID
	})
	if isListed || fareType.Percent != nil || fareType.Price != nil {
		return nil
	}
	return station.Errorf(
		station.CodeInvalid,
		"%s needs a percentage of the full fare, or a price",
		string(fareType.ID),
	)
}

// RemoveFareType ends the sale of a fare type. Its tickets stay valid.
func (s *Service) RemoveFareType(ctx context.Context, actor station.Actor, id station.FareType) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		fareType, err := snapshot.Prices.FindFareType(id)
		if err != nil {
			return err
		}
		if fareType.ID == station.FareFull {
			return newNotRemovableError(string(fareType.ID))
		}
		fareType.Removed = true
		return fareTypeSection.put(snapshot, tx, fareType)
	})
}
