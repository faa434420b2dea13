package station

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/unicode/norm"
)

// Transliterate returns text in lower case, with every letter except Chinese characters spelled in ASCII.
func Transliterate(text string) string {
	var result strings.Builder
	for _, r := range norm.NFKC.String(text) {
		if r < unicode.MaxASCII || unicode.Is(unicode.Han, r) {
			result.WriteRune(r)
		} else {
			result.WriteString(unidecode.Unidecode(string(r)))
		}
	}
	return strings.ToLower(result.String())
}

// SplitNameWords returns the distinct transliterated words of a name, sorted. Each Chinese character is a word.
// The ledger indexes them, and computes them again to erase them, so the result for a name must never change.
func SplitNameWords(name string) []string {
	if name == "" {
		return nil
	}
	var spaced strings.Builder
	for _, r := range Transliterate(name) {
		switch {
		case r == '\'':
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	words := strings.Fields(spaced.String())
	for index, word := range words {
		words[index] = word[:min(len(word), MaxNameLength)]
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// HasNameWords reports whether each of prefixes, which SplitNameWords returned, begins a word of name.
func HasNameWords(name string, prefixes []string) bool {
	words := SplitNameWords(name)
	return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
	})
}
