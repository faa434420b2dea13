package feed

import (
	"regexp"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// The values of fare_media_type in fare_media.txt.
const (
	mediaTypePhysicalTicket = 1
	mediaTypeMobileApp      = 4
	maxMediaType            = 9
)

// fareMedium classifies how a product is bought.
type fareMedium int

const (
	counterMedium fareMedium = iota // cash, a paper ticket, or unspecified
	cardMedium
	appMedium
)

var adultCategoryPattern = regexp.MustCompile(`(?i)\b(adult|regular|general|standard|full)`)

// readProductPrices returns the prices at a counter, by product ID. The map is never nil.
// Prices for cardMedium are used only if the feed has no full fare for counterMedium.
func (g *gtfsParser) readProductPrices() map[string]categoryPrices {
	fullFareCategories := g.readFullFareCategories()
	media := g.readFareMedia()
	productsByMedium := [...]map[string]categoryPrices{counterMedium: {}, cardMedium: {}}
	usedMedium := cardMedium
	var productIDs []string
	for row := range g.scanRecords("fare_products.txt", "fare_product_id", "amount") {
		productID := row.requireID("fare_product_id")
		productIDs = append(productIDs, productID)
		medium := getProductMedium(row, media)
		isDiscount := strings.HasPrefix(row.getText("amount"), "-")
		isFullFare := isFullFareProduct(row, fullFareCategories)
		categoryID := row.getID("rider_category_id")
		if isDiscount || medium == appMedium || !isFullFare && categoryID == "" {
			continue
		}
		if isFullFare {
			categoryID = fullFareCategory
			usedMedium = min(usedMedium, medium)
		}
		if productsByMedium[medium][productID] == nil {
			productsByMedium[medium][productID] = categoryPrices{}
		}
		productsByMedium[medium][productID].add(categoryID, g.parsePrice(row, "amount", "currency"))
	}
	products := productsByMedium[usedMedium]
	ignoredIDs := slices.DeleteFunc(productIDs, func(productID string) bool { return products[productID] != nil })
	g.reportIgnoredFares("fare_products.txt", ignoredIDs)
	return products
}

// add keeps the highest known price of several rows for one product, medium and category.
func (p categoryPrices) add(categoryID string, price station.Money) {
	previous, found := p[categoryID]
	if !found || previous == timetable.UnknownPrice || price != timetable.UnknownPrice && price > previous {
		p[categoryID] = price
	}
}

// readFareMedia returns the media that declare a fare_media_type, by ID.
func (g *gtfsParser) readFareMedia() map[string]fareMedium {
	media := map[string]fareMedium{}
	for row := range g.scanRecords("fare_media.txt", "fare_media_id") {
		switch mediaType := row.parseInt("fare_media_type", maxMediaType); {
		case mediaType == mediaTypeMobileApp:
			media[row.getID("fare_media_id")] = appMedium
		case mediaType > mediaTypePhysicalTicket:
			media[row.getID("fare_media_id")] = cardMedium
		case row.getText("fare_media_type") != "":
			media[row.getID("fare_media_id")] = counterMedium
		}
	}
	return media
}

// getProductMedium returns the medium of a row of fare_products.txt.
// If media does not declare it, it is inferred from the row's IDs and name.
func getProductMedium(row *record, media map[string]fareMedium) fareMedium {
	mediaID := row.getText("fare_media_id")
	if medium, isDeclared := media[mediaID]; isDeclared {
		return medium
	}
	if isAppOnly(mediaID, row.getText("fare_product_id"), row.getText("fare_product_name")) {
		return appMedium
	}
	return counterMedium
}

// isFullFareProduct reports whether a row of fare_products.txt is for adults.
// If the row has no category, that is inferred from its ID and name.
func isFullFareProduct(row *record, fullFareCategories map[string]bool) bool {
	if categoryID := row.getText("rider_category_id"); categoryID != "" {
		return fullFareCategories[categoryID]
	}
	return !isConcession(row.getText("fare_product_id"), row.getText("fare_product_name"))
}

// readFullFareCategories returns the IDs of the passenger categories that pay the full fare. Concessions are
// excluded. Of the others it selects the default categories, else the only category if every product has a
// category, else those that match adultCategoryPattern.
func (g *gtfsParser) readFullFareCategories() map[string]bool {
	candidateIDs := map[string]bool{}
	defaultIDs := map[string]bool{}
	adultIDs := map[string]bool{}
	for row := range g.scanRecords("rider_categories.txt", "rider_category_id") {
		categoryID := row.getID("rider_category_id")
		name := row.getText("rider_category_name")
		if isConcession(categoryID, name) {
			continue
		}
		candidateIDs[categoryID] = true
		if row.getText("is_default_fare_category") == "1" {
			defaultIDs[categoryID] = true
		}
		if adultCategoryPattern.MatchString(categoryID + " " + name) {
			adultIDs[categoryID] = true
		}
	}
	switch {
	case len(defaultIDs) > 0:
		return defaultIDs
	case len(candidateIDs) == 1 && !g.hasUncategorizedProduct():
		return candidateIDs
	default:
		return adultIDs
	}
}

// hasUncategorizedProduct reports whether some product applies to every passenger category.
func (g *gtfsParser) hasUncategorizedProduct() bool {
	for row := range g.scanRecords("fare_products.txt") {
		if row.getText("rider_category_id") == "" {
			return true
		}
	}
	return false
}
