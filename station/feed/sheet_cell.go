package feed

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"wicket/station"
)

// unreservedKeyword is the seats value of a bus without reserved seats.
const unreservedKeyword = "unreserved"

var seatCountPattern = regexp.MustCompile(`^(\d{1,9})(?:[.,]00?)?(?:座|个|人|seats?)?$`)

// isBlank reports whether text is empty or has only dashes and slashes.
func isBlank(text string) bool { return strings.Trim(text, "-–—－/") == "" }

// normalizeToken converts text to half width and lower case, and removes its whitespace.
func normalizeToken(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(station.NormalizeWidth(text)), ""))
}

// normalizeName removes the insignificant differences between spellings of a name: an export's escape prefix,
// zero-width characters, the width of digits and Latin letters, Unicode composition and repeated whitespace.
func normalizeName(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\u200b' || r == '\ufeff' {
			return -1
		}
		if folded := width.LookupRune(r).Folded(); unicode.IsDigit(folded) || unicode.Is(unicode.Latin, folded) {
			return folded
		}
		return r
	}, unescapeCell(text))
	return collapseWhitespace(norm.NFC.String(text))
}

// parseName returns the text of a cell as a name that can be stored.
func parseName(text string) string { return sanitizeName(normalizeName(text)) }

// isForeignCurrency reports whether text is the code or symbol of a currency other than Options.Currency.
func (p *parser) isForeignCurrency(text string) bool {
	_, err := station.ParseCurrency(text)
	hasCurrencySign := strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	return (err == nil || hasCurrencySign) && !p.Currency.HasSymbol(text)
}

// parseFare parses an amount, or a keyword for a fare of zero.
func (p *parser) parseFare(text string) (station.Money, error) {
	if token := normalizeToken(text); token == "free" || token == "免费" {
		return 0, nil
	}
	return p.Currency.Parse(truncateText(text, station.MaxNameLength))
}

// parseSeatCount returns 0 for a bus without reserved seats.
// It rejects the text "0", which could mean either no seats or no limit.
func parseSeatCount(text string) (int, error) {
	token := normalizeToken(text)
	if token == unreservedKeyword || token == "不限" || token == "不对号" {
		return 0, nil
	}
	if match := seatCountPattern.FindStringSubmatch(token); match != nil {
		if seatCount, _ := strconv.Atoi(match[1]); seatCount >= 1 && seatCount <= station.MaxSeats {
			return seatCount, nil
		}
	}
	return 0, station.Errorf(station.CodeInvalid,
		"%q is not a number of seats; write 1 to %d, or %q for a bus without reserved seats",
		truncateText(text, station.MaxNameLength), station.MaxSeats, unreservedKeyword)
}

func parseCallNumber(text string) (int, error) {
	callNumber, err := strconv.Atoi(station.NormalizeWidth(text))
	if err != nil || callNumber < 1 || callNumber > maxVisits {
		return 0, station.Errorf(station.CodeInvalid, "%q is not a stop's place in its trip; count from 1", text)
	}
	return callNumber, nil
}
