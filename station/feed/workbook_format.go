package feed

import (
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

var (
	// formatLiteralPattern matches the parts of a format code that are not placeholders. It keeps [h], [m] and [s].
	formatLiteralPattern = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|\[magenta\]|am/pm`)
	// builtinFormats lists, by format code, the IDs of the built-in formats that have equivalent placeholders.
	builtinFormats = map[string][]int{
		"0.00":       {2, 4, 39, 40, 43, 44},
		"0%":         {9, 10},
		"y-m-d":      {14, 15, 30, 31},
		"y-m-d h:mm": {22},
		"m-d":        {16, 17, 27, 28, 29, 36, 50, 51, 52, 53, 54, 57, 58},
		"h:mm":       {18, 19, 20, 21, 32, 33, 34, 35, 45, 46, 47, 55, 56},
	}
)

// numberFormat describes how a workbook displays a number. The zero value is the General format.
type numberFormat struct {
	hasTime, hasDate bool
	hasFullDate      bool // it has both a day and a year
	isPercent        bool
	hasTwoDecimals   bool
	isZeroPadded     bool // to at least three digits, as in 0000 or 00":"00
}

func parseNumberFormat(style *excelize.Style) numberFormat {
	placeholders := formatLiteralPattern.ReplaceAllString(strings.ToLower(getFormatCode(style)), "")
	code, _, _ := strings.Cut(placeholders, ";") // The first section applies to positive numbers.
	integer, fraction, _ := strings.Cut(code, ".")
	if strings.ContainsAny(integer, "0#?") {
		return numberFormat{
			isPercent:      strings.Contains(code, "%"),
			hasTwoDecimals: strings.Count(fraction, "0") == 2,
			isZeroPadded:   strings.Count(integer, "0") >= 3,
		}
	}
	hasTime := strings.ContainsAny(code, "hs")
	return numberFormat{
		hasTime:     hasTime,
		hasDate:     strings.ContainsAny(code, "yd") || !hasTime && strings.Contains(code, "m"),
		hasFullDate: strings.Contains(code, "y") && strings.Contains(code, "d"),
	}
}

func getFormatCode(style *excelize.Style) string {
	if style.CustomNumFmt != nil {
		return *style.CustomNumFmt
	}
	for code, ids := range builtinFormats {
		if slices.Contains(ids, style.NumFmt) {
			return code
		}
	}
	return ""
}

// isQuantity reports whether the format displays the number itself.
func (f numberFormat) isQuantity() bool { return !f.hasTime && !f.hasDate && !f.isPercent }
