package station

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	textcurrency "golang.org/x/text/currency"
)

// groupLength is the number of digits after a thousands separator.
const groupLength = 3

var (
	// amountPattern captures a symbol, a number and a symbol. A point after a letter, as in Rs.45, ends the symbol.
	amountPattern = regexp.MustCompile(`^(\D*\pL\. ?|[^\d.,]*)([.,]?\d(?:[\d.,' ]*[\d.,])?)(\D*)$`)
	// ungroupedPattern captures the integer part, the decimal separator and the fraction.
	ungroupedPattern = regexp.MustCompile(`^(\d*)(?:([.,])(\d*))?$`)
	// groupedPatterns capture the integer part and the fraction, for each thousands separator.
	groupedPatterns = []*regexp.Regexp{
		compileGroupedPattern(`,`, `\.`), compileGroupedPattern(`\.`, `,`), compileGroupedPattern(`[ ']`, `[.,]`),
	}
	separatorRemover    = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
	separatorNormalizer = strings.NewReplacer("’", "'", "。", ".")

	// ticketLocales are the locales whose currency symbols appear on printed tickets.
	ticketLocales = []currency.Locale{currency.NewLocale("en"), currency.NewLocale("zh")}
	// localSymbols are what people write for a currency, beside its code and its standard symbols.
	localSymbols = map[string][]string{
		"CNY": {"元", "块", "rmb", "yuan", "人民币"}, "JPY": {"円", "yen", "¥"}, "TWD": {"元", "nt$"},
		"HKD": {"元", "hk$"}, "KRW": {"원"}, "USD": {"us$"}, "INR": {"rs"}, "EUR": {"euro"}, "VND": {"đ", "vnđ"},
	}
)

// compileGroupedPattern matches groups of three digits (1,234,567) and the Indian grouping (12,34,567).
func compileGroupedPattern(thousandsSeparator, decimalSeparator string) *regexp.Regexp {
	const format = `^([1-9]\d{0,2}(?:%[1]s\d{3})+|[1-9]\d?(?:%[1]s\d\d)+%[1]s\d{3})(?:%[2]s(\d*))?$`
	return regexp.MustCompile(fmt.Sprintf(format, thousandsSeparator, decimalSeparator))
}

// Parse reads an amount as people type it: 45, 45.50, 45,50, 1 234,50, ¥45 or, in a currency without
// decimals, 20.000. It refuses an amount that is ambiguous or that it would have to round.
func (c Currency) Parse(text string) (Money, error) {
	normalized := separatorNormalizer.Replace(strings.Join(strings.Fields(NormalizeWidth(text)), " "))
	match := amountPattern.FindStringSubmatch(normalized)
	if match == nil || !c.isSymbolOrEmpty(match[1]) || !c.isSymbolOrEmpty(match[3]) {
		return 0, c.newSyntaxError(text)
	}
	number := match[2]
	if parts := ungroupedPattern.FindStringSubmatch(number); parts != nil {
		return c.parseUngrouped(text, parts[1], parts[2], parts[3])
	}
	for _, pattern := range groupedPatterns {
		if parts := pattern.FindStringSubmatch(number); parts != nil {
			return c.parseFraction(text, separatorRemover.Replace(parts[1]), parts[2])
		}
	}
	return 0, c.newSyntaxError(text)
}

// parseUngrouped reads a number with at most one separator, which the currency's digits disambiguate.
func (c Currency) parseUngrouped(text, integer, separator, fraction string) (Money, error) {
	mayBeGrouped := len(fraction) == groupLength && integer != "" && len(integer) <= groupLength && integer[0] != '0'
	switch {
	case mayBeGrouped && c.Digits == 0:
		return c.toMinorUnits(text, integer+fraction, "")
	case mayBeGrouped && (c.Digits != groupLength || separator != "."):
		return 0, c.newAmbiguityError(text)
	}
	return c.parseFraction(text, integer, fraction)
}

// parseFraction refuses 1500.000 and 20.0000 in a currency without decimals: the zeros may be a mistyped group.
func (c Currency) parseFraction(text, integer, fraction string) (Money, error) {
	if c.Digits == 0 && len(fraction) >= groupLength {
		return 0, c.newAmbiguityError(text)
	}
	return c.toMinorUnits(text, integer, fraction)
}

// ParseDecimal reads a plain decimal, as the HTTP API and GTFS define amounts: a point is always the decimal
// separator. It refuses an amount that it would have to round.
func (c Currency) ParseDecimal(text string) (Money, error) {
	integer, fraction, _ := strings.Cut(NormalizeWidth(text), ".")
	if !IsAllDigits(integer + fraction) {
		return 0, Errorf(CodeInvalid, "%q is not an amount; write it like %s", text, c.Format(4500))
	}
	return c.toMinorUnits(text, integer, fraction)
}

// toMinorUnits converts the digits of integer and fraction. Errors quote text.
func (c Currency) toMinorUnits(text, integer, fraction string) (Money, error) {
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > c.Digits {
		return 0, Errorf(CodeInvalid, "%q has too many decimals; %s has %d", text, c.Code, c.Digits)
	}
	minor := strings.TrimLeft(integer+fraction+strings.Repeat("0", c.Digits-len(fraction)), "0")
	if len(minor) > maxMoneyDigits {
		return 0, Errorf(CodeInvalid, "%q is too large an amount; check it for extra digits", text)
	}
	amount, err := strconv.ParseInt("0"+minor, 10, 64)
	return Money(amount), err
}

func (c Currency) newSyntaxError(text string) error {
	return Errorf(CodeInvalid, "%q is not an amount in %s; write it like %s", text, c.Code, c.Format(4500))
}

func (c Currency) newAmbiguityError(text string) error {
	return Errorf(CodeInvalid, "%q could have thousands or decimals; write it without a thousands separator, like %s",
		text, c.Format(123400))
}

func (c Currency) isSymbolOrEmpty(text string) bool { return text == "" || c.HasSymbol(text) }

// HasSymbol reports whether text is the currency's code or one of its symbols, in any letter case.
func (c Currency) HasSymbol(text string) bool {
	symbols := append([]string{c.Code}, localSymbols[c.Code]...)
	if unit, err := textcurrency.ParseISO(c.Code); err == nil {
		symbols = append(symbols, fmt.Sprint(textcurrency.NarrowSymbol(unit)), fmt.Sprint(textcurrency.Symbol(unit)))
	}
	for _, locale := range ticketLocales {
		symbol, _ := currency.GetSymbol(c.Code, locale)
		symbols = append(symbols, symbol)
	}
	text = normalizeSymbol(text)
	return slices.ContainsFunc(symbols, func(symbol string) bool { return normalizeSymbol(symbol) == text })
}

func normalizeSymbol(symbol string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(NormalizeWidth(symbol)), "")), ".")
}
