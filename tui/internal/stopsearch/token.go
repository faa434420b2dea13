package stopsearch

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-pinyin"

	"wicket/station"
)

const (
	spellingSeparator = " "
	// maxAbbreviationBytes is the highest offset that an offsetSet can hold.
	maxAbbreviationBytes = 63
)

// tokenPosition is the position of a token in its word. Words are delimited by spaces and punctuation.
type tokenPosition uint8

const (
	wordStart tokenPosition = iota
	insideWord
)

// token is one Chinese character, or a maximal sequence of other characters within a word.
type token struct {
	spellings string // every way to type it, joined by spellingSeparator
	position  tokenPosition
}

// foldText returns the letters and digits of text, in lower case and without accents.
func foldText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, station.Transliterate(text))
}

func isWordDelimiter(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func tokenizeName(name string, cache spellingCache) []token {
	var tokens []token
	for word := range strings.FieldsFuncSeq(name, isWordDelimiter) {
		position := wordStart
		for rest := foldText(word); rest != ""; {
			var spellings string
			spellings, rest = cutToken(rest, cache)
			tokens = append(tokens, token{spellings: spellings, position: position})
			position = insideWord
		}
	}
	return slices.Clone(tokens) // Releases the unused capacity.
}

// cutToken returns the spellings of the first token of word, and the text after that token.
func cutToken(word string, cache spellingCache) (spellings, rest string) {
	switch hanOffset := strings.IndexFunc(word, isHan); {
	case hanOffset < 0:
		return word, ""
	case hanOffset > 0:
		return word[:hanOffset], word[hanOffset:]
	default:
		character, byteCount := utf8.DecodeRuneInString(word)
		return cache.getSpellings(character), word[byteCount:]
	}
}

// spellingCache maps a Chinese character to its token.spellings.
type spellingCache map[rune]string

// getSpellings returns character itself and all of its pinyin readings, with ü as both v and u.
// Rare readings are included because they are frequent in geographic names, such as 重庆, 厦门 and 六安.
func (c spellingCache) getSpellings(character rune) string {
	if cached, found := c[character]; found {
		return cached
	}
	spellings := []string{string(character)}
	for _, reading := range pinyin.SinglePinyin(character, pinyin.Args{Heteronym: true, Fallback: pinyin.Fallback}) {
		spellings = append(spellings, reading, strings.ReplaceAll(reading, "v", "u"))
	}
	slices.Sort(spellings)
	c[character] = strings.Join(slices.Compact(spellings), spellingSeparator)
	return c[character]
}

// offsetSet is a bit set of byte offsets in a query. Bit n is set if the first n bytes have been matched.
type offsetSet uint64

// matchesAbbreviation reports whether query is a concatenation of non-empty prefixes of consecutive tokens, the first
// of which is at startPosition. For example, hz, hangz and hangzhou match 杭州. query must be folded and not empty.
func matchesAbbreviation(tokens []token, query string, startPosition tokenPosition) bool {
	if len(query) > maxAbbreviationBytes {
		return false
	}
	var offsets offsetSet
	for _, current := range tokens {
		if current.position == startPosition {
			offsets |= 1 // A match may begin here, at offset 0.
		}
		var nextOffsets offsetSet
		for remaining := offsets; remaining != 0; remaining &= remaining - 1 {
			nextOffsets |= current.matchPrefixes(query, bits.TrailingZeros64(uint64(remaining)))
		}
		if nextOffsets&(1<<len(query)) != 0 {
			return true
		}
		offsets = nextOffsets
	}
	return false
}

// matchPrefixes returns each end offset for which query[start:end] is a non-empty prefix of a spelling of t.
func (t token) matchPrefixes(query string, start int) offsetSet {
	if strings.IndexByte(t.spellings, query[start]) < 0 {
		return 0 // This fast path rejects most tokens.
	}
	var ends offsetSet
	for spelling := range strings.SplitSeq(t.spellings, spellingSeparator) {
		for index := range min(len(spelling), len(query)-start) {
			if spelling[index] != query[start+index] {
				break
			}
			// A prefix must end at a rune boundary.
			if end := start + index + 1; end == len(query) || utf8.RuneStart(query[end]) {
				ends |= 1 << end
			}
		}
	}
	return ends
}
