package station

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/width"
)

// SplitList splits text at commas and spaces.
func SplitList(text string) []string {
	return strings.FieldsFunc(NormalizeWidth(text), func(r rune) bool { return strings.ContainsRune(", 、", r) })
}

// NormalizeName is a name as it is indexed: without letter case, width or extra spaces.
func NormalizeName(name string) string {
	if name == "" {
		return ""
	}
	return strings.Join(strings.Fields(cases.Fold().String(NormalizeWidth(name))), " ")
}

// MaxNameLength is the most characters in a name or an ID that Wicket stores.
const MaxNameLength = 100

// NormalizeWidth trims text and turns an input method's full-width digits and letters into ASCII.
func NormalizeWidth(text string) string {
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	if !isASCII { // Folding allocates, even if it changes nothing.
		text = width.Fold.String(text)
	}
	return strings.TrimSpace(text)
}

// ReplaceControls replaces whatever could steer a terminal or a printer with a space.
func ReplaceControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// CleanName makes a person's or thing's name safe to store and show. field names it in the error.
func CleanName(field, name string) (string, error) {
	if utf8.RuneCountInString(name) > MaxNameLength {
		return "", Errorf(CodeInvalid, "%s is too long; use at most %d characters", field, MaxNameLength)
	}
	return strings.TrimSpace(ReplaceControls(name)), nil
}

// IsAllDigits reports whether text is one or more ASCII digits.
func IsAllDigits(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// PadNumber writes a number with leading zeros. Each sale writes several, and fmt is slow.
func PadNumber(number int64, width int) string {
	digits := strconv.FormatInt(number, 10)
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}
