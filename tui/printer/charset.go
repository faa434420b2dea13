package printer

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/unicode/norm"

	"wicket/station/catalog"
)

// Charset is the text encoding of an ESC/POS printer.
type Charset string

// The character sets that the code names. codePages has the others.
const (
	CharsetGBK    Charset = "gbk"
	CharsetCP1252 Charset = "cp1252"
	CharsetCP852  Charset = "cp852"
	CharsetCP866  Charset = "cp866"
	// CharsetASCII suits any printer, since every line with another character is sent as an image.
	CharsetASCII Charset = "ascii"
)

// codePage is a character set of one byte for each character.
type codePage struct {
	number  byte // the argument of ESC t, as Epson assigns it
	charmap *charmap.Charmap
}

var codePages = map[Charset]codePage{
	"cp437":       {0, charmap.CodePage437},
	"cp850":       {2, charmap.CodePage850},
	CharsetCP1252: {16, charmap.Windows1252},
	CharsetCP866:  {17, charmap.CodePage866},
	CharsetCP852:  {18, charmap.CodePage852},
	"cp858":       {19, charmap.CodePage858},
	"cp1250":      {45, charmap.Windows1250},
	"cp1251":      {46, charmap.Windows1251},
	"cp1253":      {47, charmap.Windows1253},
	"cp1254":      {48, charmap.Windows1254},
	"cp1257":      {51, charmap.Windows1257},
}

const replacementCharacter = '?'

// ListCharsets returns the names of the supported character sets.
func ListCharsets() []string {
	names := []string{string(CharsetGBK), string(CharsetASCII)}
	for _, charset := range slices.Sorted(maps.Keys(codePages)) {
		names = append(names, string(charset))
	}
	return names
}

// ChooseCharset returns the default character set of a group's printers: GBK where the currency is the yuan, and
// otherwise the common code page that has the most stops' names. Less common pages differ between makers.
func ChooseCharset(snapshot *catalog.Catalog) Charset {
	if snapshot.Group.Currency.Code == "CNY" {
		return CharsetGBK
	}
	countNames := func(charset Charset) (count int) {
		for _, stop := range snapshot.Timetable.Stops {
			if charset.canEncode(norm.NFC.String(stop.Name)) {
				count++
			}
		}
		return count
	}
	candidates := []Charset{CharsetCP1252, CharsetCP852, CharsetCP866} // The first wins a tie.
	return slices.MaxFunc(candidates, func(a, b Charset) int { return countNames(a) - countNames(b) })
}

// buildSelectCommand returns the commands that make a printer read c.
func (c Charset) buildSelectCommand() string {
	if c == CharsetGBK {
		return commandSelectChinese
	}
	return commandSelectCodePage + string([]byte{codePages[c].number})
}

// findEncoding returns the bytes of r, each of which takes one column, or nil if c lacks r.
func (c Charset) findEncoding(r rune) []byte {
	if r < utf8.RuneSelf {
		return []byte{byte(r)}
	}
	if c == CharsetGBK {
		return findGBKEncoding(r)
	}
	if page, isCodePage := codePages[c]; isCodePage {
		if encoded, ok := page.charmap.EncodeRune(r); ok {
			return []byte{encoded}
		}
	}
	return nil
}

func findGBKEncoding(r rune) []byte {
	if unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic) {
		return nil // GBK has some of their letters, at double width, which breaks a word apart.
	}
	if r == '¥' {
		r = '￥' // GBK has only the full-width sign.
	}
	// The printer would read a single high byte, as for €, as the lead byte of a two-byte character.
	encoded, err := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(string(r)))
	if err != nil || len(encoded) != 2 {
		return nil
	}
	return encoded
}

func (c Charset) canEncode(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return c.findEncoding(r) == nil })
}

// encodeRune returns the encoding of r, or of a substitute for a printer that cannot print images.
func (c Charset) encodeRune(r rune) []byte {
	if encoded := c.findEncoding(r); encoded != nil {
		return encoded
	}
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return nil
	}
	if baseLetter := norm.NFD.String(string(r))[0]; baseLetter < utf8.RuneSelf {
		return []byte{baseLetter}
	}
	return []byte{replacementCharacter}
}

func (c Charset) measureRune(r rune) int { return len(c.encodeRune(r)) }
