package raster

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// The indexes of a letter's presentation forms, in the order in which Unicode lists them.
// A letter that joins only the one before it has the first two.
const (
	formIsolated = iota
	formFinal
	formInitial
	formMedial
)

// getArabicForms maps an Arabic letter, or the pair of lam and alef, to its presentation forms.
var getArabicForms = sync.OnceValue(func() map[string][]rune {
	forms := map[string][]rune{}
	for _, block := range [][2]rune{{0xFB50, 0xFBB1}, {0xFBD3, 0xFBDC}, {0xFBFC, 0xFBFF}, {0xFE80, 0xFEFC}} {
		for form := block[0]; form <= block[1]; form++ {
			letter := norm.NFKC.String(string(form))
			forms[letter] = append(forms[letter], form)
		}
	}
	return forms
})

// JoinLetters replaces each Arabic letter of text by the form that joins its neighbours.
func JoinLetters(text string) string {
	runes := []rune(text)
	var joined []rune
	// openIndex is the index in joined of the last letter, if that can join the next one. openForms are its forms.
	openIndex := -1
	var openForms []rune
	for i := 0; i < len(runes); i++ {
		forms := getArabicForms()[string(runes[i])]
		if ligature := getArabicForms()[string(runes[i:min(i+2, len(runes))])]; i+1 < len(runes) && ligature != nil {
			forms = ligature
			i++
		}
		if len(forms) <= formFinal {
			if !unicode.Is(unicode.Mn, runes[i]) {
				openIndex = -1
			}
			joined = append(joined, runes[i])
			continue
		}
		form := formIsolated
		if openIndex >= 0 {
			form = formFinal
			joined[openIndex] = openForms[slices.Index(openForms, joined[openIndex])+formInitial]
		}
		joined = append(joined, forms[form])
		openIndex = -1
		if len(forms) > formMedial {
			openIndex = len(joined) - 1
			openForms = forms
		}
	}
	return string(joined)
}

// ReorderVisually returns one line of text from left to right, as DrawLine needs it.
func ReorderVisually(text string) string {
	var paragraph bidi.Paragraph
	if _, err := paragraph.SetString(text); err != nil || !strings.ContainsFunc(text, isRightToLeft) {
		return text
	}
	ordering, err := paragraph.Order()
	if err != nil {
		return text
	}
	runs := make([]string, ordering.NumRuns())
	for i := range runs {
		run := ordering.Run(i)
		runs[i] = run.String()
		if run.Direction() == bidi.RightToLeft {
			runs[i] = bidi.ReverseString(runs[i])
		}
	}
	if strings.IndexFunc(text, isRightToLeft) <= strings.IndexFunc(text, unicode.IsLetter) {
		slices.Reverse(runs)
	}
	return strings.Join(runs, "")
}

func isRightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}
