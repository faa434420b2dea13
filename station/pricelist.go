package station

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxIDLength is the most characters in the ID of a fare type, an extra or a payment method.
	MaxIDLength = 24
	// MaxPriceListItems is the most fare types, the most extras and the most payment methods that a group can have.
	MaxPriceListItems = 40
)

// PriceList is the fare types, extras and payment methods that a group has defined. It is one record of the catalog.
// A removed item stays in it, so that old orders keep their names.
type PriceList struct {
	FareTypes []FareTypeDefinition `json:"fare_types,omitempty"`
	Extras    []ExtraDefinition    `json:"extras,omitempty"`
	Methods   []MethodDefinition   `json:"methods,omitempty"`
}

// Names is what an item of the price list is called in each language. Either may be empty.
type Names struct {
	English string `json:"en,omitempty"`
	Chinese string `json:"zh,omitempty"`
}

// Clean returns the names as they are stored.
func (n Names) Clean() (cleaned Names, err error) {
	cleaned.English, err = CleanName("name", n.English)
	if err != nil {
		return Names{}, err
	}
	cleaned.Chinese, err = CleanName("name", n.Chinese)
	return cleaned, err
}

// Item is what the items of a price list have in common.
type Item[ID ~string] struct {
	ID      ID    `json:"id"`
	Names   Names `json:"names,omitzero"`
	Removed bool  `json:"removed,omitempty"`
}

// ItemID is the ID of any item.
type ItemID interface {
	FareType | ExtraID | PaymentMethod
}

// GetItem returns i. It gives generic code access to the Item that a definition embeds.
func (i Item[ID]) GetItem() Item[ID] { return i }

// Definition is a type that embeds Item.
type Definition[ID ~string] interface{ GetItem() Item[ID] }

// FindItem returns the element of definitions with id, even if it was removed.
func FindItem[ID ~string, D Definition[ID]](definitions []D, id ID) (definition D, found bool) {
	for _, candidate := range definitions {
		if candidate.GetItem().ID == id {
			return candidate, true
		}
	}
	return definition, false
}

// JoinItemIDs lists the IDs of definitions for a message.
func JoinItemIDs[ID ~string, D Definition[ID]](definitions []D) error {
	ids := make([]string, len(definitions))
	for i, definition := range definitions {
		ids[i] = string(definition.GetItem().ID)
	}
	// Errorf truncates a long string argument, but not an *Error.
	return &Error{Code: CodeInvalid, Format: "%s", Args: []any{cmp.Or(strings.Join(ids, ", "), "-")}}
}

// NormalizeID returns text as the ID of an item is stored: in lower case, with "_" between words.
func NormalizeID[ID ~string](text string) ID {
	return ID(strings.ReplaceAll(NormalizeName(text), " ", "_"))
}

// ParseID is NormalizeID for the ID of a new item, which it validates.
func ParseID[ID ~string](text string) (ID, error) {
	id := NormalizeID[string](text)
	isInvalid := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '_' && r != '-' }
	if id == "" || utf8.RuneCountInString(id) > MaxIDLength || strings.ContainsFunc(id, isInvalid) {
		return "", Errorf(CodeInvalid, "%q is not an ID; use 1 to %d letters, digits, - or _", text, MaxIDLength)
	}
	return ID(id), nil
}

// FareTypeDefinition says what a kind of passenger pays. A fare of this type in the timetable takes precedence
// over Percent and Price, of which at most one is set. Without either, only the timetable prices the type.
type FareTypeDefinition struct {
	Item[FareType]
	Percent *Rate  `json:"percent,omitempty"` // of the full fare
	Price   *Money `json:"price,omitempty"`
	// Seatless passengers take one of the places for free children.
	Seatless bool `json:"seatless,omitempty"`
	// Limit is the most valid tickets of this type on one departure. Zero is no limit.
	Limit int `json:"limit,omitempty"`
}

// IsBuiltIn reports whether every new group has the fare type.
func (t FareType) IsBuiltIn() bool { return t == FareFull || t == FareHalf || t == FareFreeChild }

// FareLimit is the most valid tickets of a fare type on a departure.
type FareLimit struct {
	Departure DepartureID
	FareType  FareType
	Limit     int
}

// ExtraDefinition is something besides a ticket that is sold or charged, such as luggage or a station fee.
type ExtraDefinition struct {
	Item[ExtraID]
	Price         Money `json:"price"`
	NonRefundable bool  `json:"non_refundable,omitempty"`
	ForCarrier    bool  `json:"for_carrier,omitempty"` // it is the carrier's revenue, and otherwise the station's
	// Automatic makes it a fee, which is added to every ticket that has a fare.
	Automatic bool   `json:"automatic,omitempty"`
	Stop      StopID `json:"stop,omitempty"`     // limits a fee to the tickets from this stop
	TaxRate   *Rate  `json:"tax_rate,omitempty"` // nil for the rule tax_percent
}

// MethodDefinition is a way to pay.
type MethodDefinition struct {
	Item[PaymentMethod]
	NeedsReference bool `json:"needs_reference,omitempty"` // a payment that is taken must have a reference
}

// FormatRevenue returns the word for whose revenue an extra is.
func FormatRevenue(isForCarrier bool) string {
	if isForCarrier {
		return "carrier"
	}
	return "station"
}

// ParseRevenue reads what FormatRevenue wrote.
func ParseRevenue(text string) (isForCarrier bool, err error) {
	isForCarrier = NormalizeName(text) == FormatRevenue(true)
	if !isForCarrier && NormalizeName(text) != FormatRevenue(false) {
		return false, Errorf(CodeInvalid, "%q cannot have revenue; use station or carrier", text)
	}
	return isForCarrier, nil
}
