package feed

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/timetable"
)

// categoryPrices has the price of each rider category, by its ID, for one product.
type categoryPrices map[string]station.Money

// fullFareCategory is the key of the full fare in categoryPrices.
const fullFareCategory = ""

// riderCategories converts the rider categories that do not pay the full fare to fare types.
type riderCategories struct {
	names   map[string]string // by category ID
	indexes map[string]int    // in Timetable.TypeFares, by category ID
}

func (g *gtfsParser) readRiderCategories() riderCategories {
	categories := riderCategories{names: map[string]string{}, indexes: map[string]int{}}
	for row := range g.scanRecords("rider_categories.txt", "rider_category_id") {
		name := station.TruncateValue(station.ReplaceControls(row.getText("rider_category_name")))
		categories.names[row.getID("rider_category_id")] = strings.Clone(name)
	}
	return categories
}

// addCategoryRules adds rule, at each of prices, to the fare type of that price's category.
func (g *gtfsParser) addCategoryRules(categories riderCategories, prices categoryPrices, rule timetable.FareRule) {
	for _, categoryID := range slices.Sorted(maps.Keys(prices)) {
		if categoryID == fullFareCategory {
			continue
		}
		index, found := categories.indexes[categoryID]
		if !found {
			index = len(g.timetable.TypeFares)
			if index == station.MaxPriceListItems {
				g.warn(sourcePosition{file: "rider_categories.txt"},
					"only %d rider categories become fare types; the others are left out", station.MaxPriceListItems)
				return
			}
			categories.indexes[categoryID] = index
			name := categories.names[categoryID]
			fares := timetable.TypeFares{FareType: g.chooseFareType(categoryID, name), Name: name}
			g.timetable.TypeFares = append(g.timetable.TypeFares, fares)
		}
		rule.Price = prices[categoryID]
		g.timetable.TypeFares[index].Rules = append(g.timetable.TypeFares[index].Rules, rule)
	}
}

// chooseFareType returns an unused fare type for a category: its ID or, if that is only a number, its name.
func (g *gtfsParser) chooseFareType(categoryID, name string) station.FareType {
	const maxSuffixLength = 3
	source := categoryID
	if station.IsAllDigits(categoryID) {
		source = cmp.Or(name, categoryID)
	}
	if fareType, err := station.ParseID[station.FareType](source); err == nil && g.isFareTypeUnused(fareType) {
		return fareType
	}
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) }
	words := []rune(strings.Join(strings.FieldsFunc(station.NormalizeName(source), isSeparator), "_"))
	base := cmp.Or(string(words[:min(len(words), station.MaxIDLength-maxSuffixLength)]), "category")
	fareType := station.FareType(base)
	for suffix := 2; !g.isFareTypeUnused(fareType); suffix++ {
		fareType = station.FareType(base + "_" + strconv.Itoa(suffix))
	}
	return fareType
}

// isFareTypeUnused is false for full and free, whose prices no feed can change.
func (g *gtfsParser) isFareTypeUnused(fareType station.FareType) bool {
	return fareType != station.FareFull && fareType != station.FareFreeChild &&
		!slices.ContainsFunc(
			g.timetable.TypeFares,
			func(fares timetable.TypeFares) bool { return fares.FareType == fareType },
		)
}
