package feed

import "strings"

const (
	// escapePrefix makes a spreadsheet treat the rest of a cell as text.
	escapePrefix = "'"
	// csvEscapedPrefixes are the characters that start a formula, and escapePrefix itself.
	csvEscapedPrefixes = "=+-@" + escapePrefix
	// workbookEscapedPrefixes omits the formula characters, because the cells of an exported workbook are strings.
	workbookEscapedPrefixes = escapePrefix
)

// escapeCell prepends escapePrefix to text if its first character is one of escapedPrefixes.
func escapeCell(text, escapedPrefixes string) string {
	if startsWithAny(text, escapedPrefixes) {
		return escapePrefix + text
	}
	return text
}

// unescapeCell is the inverse of escapeCell.
func unescapeCell(text string) string {
	if rest, ok := strings.CutPrefix(text, escapePrefix); ok && startsWithAny(rest, csvEscapedPrefixes) {
		return rest
	}
	return text
}

// startsWithAny reports whether text starts with one of characters, which must be ASCII.
func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}
