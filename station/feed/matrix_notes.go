package feed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"wicket/station"
)

// maxMarkLength is the most characters in a footnote's mark.
const maxMarkLength = 5

// maxLegendCells is the most cells of a footnote without an equals sign: its mark and its text.
const maxLegendCells = 2

var (
	legendPrefixPattern = regexp.MustCompile(
		`(?i)^(?:notes?|codes?|key|legend|hinweise?|备注|注)\s*[:：]?\s+|^(?:备注|注)[:：]`,
	)
	// legendPatterns match a footnote, from the most to the least explicit. They capture its mark and its text.
	legendPatterns = []*regexp.Regexp{
		regexp.MustCompile(`^\(?([^\s=()]{1,5})\)?\s*=\s*(.+)$`),
		regexp.MustCompile(`^([*†‡§#¶+^※△▲○●◆◇☆★♿]{1,3})\s*[:：–—-]?\s*(\pL.+)$`),
		regexp.MustCompile(`^\(?([^\s:：()]{1,5}?)\)?(?:\s*[:：]\s*|\s+[–—-]\s+|\s+)(\pL.+)$`),
	}
	// footnoteStartPattern matches a mark and the sign after it, and captures the mark.
	footnoteStartPattern = regexp.MustCompile(`(?:^|[\s;])([^\s=;]{1,5})(?:\s*=|\s[–-]\s)`)
	// nameMarkPattern matches a trip's name that ends in a symbol. It captures both.
	nameMarkPattern = regexp.MustCompile(`^(.+?)\s*([*†‡§#※]+)$`)

	setDownPattern = regexp.MustCompile(
		`(?:sets? ?down|drop.?off|alighting|discharge)\b.* only|only (?:to )?(?:sets? down|drops? off)` +
			`|nur (?:zum )?(?:ausstieg|aussteigen)|descente (?:seule|uniquement)|只下不上|仅下客|只下客`,
	)
	pickUpPattern = regexp.MustCompile(`(?:picks? ?-?up|boarding)\b.* only|only (?:to )?picks? up` +
		`|nur (?:zum )?(?:einstieg|einsteigen)|montée (?:seule|uniquement)|只上不下|仅上客|只上客`)
	// remarkPattern matches the footnotes that do not affect when a bus runs or who may ride.
	remarkPattern = regexp.MustCompile(
		`wheelchair|accessible|low.?floor|wi-?fi|toilet|air.?con|bicycle|bike|express|\bvia\b` +
			`|request|connect|continues|operated by|arrival time|departure time|approximate|minibus|double.?deck` +
			`|rollstuhl|niederflur|barrierefrei|fahrrad|anschluss|weiter (?:als|nach)|correspondance` +
			`|无障碍|空调|高速|直达|途经|经停`,
	)
	noteVerbPattern = regexp.MustCompile(
		`^(?:this (?:journey|trip|bus) )?(?:(?:runs|operates|verkehrt|fährt|circule)\s+)?(?:only\s+)?(?:on\s+)?` +
			`|^[仅只]|(?:运行|开行|发车|发班)?[.。]?$`,
	)
	noteNegationPattern = regexp.MustCompile(
		`^(?:does not (?:run|operate)|no service|nicht)(?: on)?|^(.+?)(?:停运|停开|停班|除外)[.。]?$`,
	)
)

// legend maps the marks of a sheet's footnotes to their texts. A mark with two different texts maps to neither.
type legend map[string]string

func (l legend) add(mark, text string) {
	if existing, found := l[mark]; found && !strings.EqualFold(existing, text) {
		text = ""
	}
	l[mark] = text
}

// parseLegendRow returns the footnotes in row, each as a mark and its text. A footnote without an equals sign or a
// symbol counts only if its mark is in usedMarks.
func parseLegendRow(row gridRow, usedMarks map[string]bool) (footnotes [][2]string) {
	// A row that begins right of the first column is a heading, even if it has a mark and a word.
	if slices.ContainsFunc(row.cells[1:], isExplicitTime) ||
		row.cells[0].text == "" && len(row.listFilledIndexes()) > 1 &&
			!strings.Contains(row.joinTexts(), "=") {
		return nil
	}
	text := legendPrefixPattern.ReplaceAllString(station.NormalizeWidth(row.joinTexts()), "")
	for _, part := range splitFootnotes(text, usedMarks) {
		for index, pattern := range legendPatterns {
			match := pattern.FindStringSubmatch(strings.TrimSpace(part))
			isExplicit := index < len(legendPatterns)-1
			if match != nil && (isExplicit || usedMarks[match[1]] && len(row.listFilledIndexes()) <= maxLegendCells) {
				footnotes = append(footnotes, [2]string{match[1], match[2]})
				break
			}
		}
	}
	return footnotes
}

// splitFootnotes splits text, if it begins with a footnote, before each further one.
func splitFootnotes(text string, usedMarks map[string]bool) []string {
	var parts []string
	start := 0
	for index, match := range footnoteStartPattern.FindAllStringSubmatchIndex(text, -1) {
		if index == 0 && match[0] > 0 {
			break
		}
		if index > 0 && (usedMarks[text[match[2]:match[3]]] || strings.HasSuffix(text[:match[1]], "=")) {
			parts = append(parts, strings.TrimRight(text[start:match[0]], ";,"))
			start = match[2]
		}
	}
	return append(parts, text[start:])
}

// listUsedMarks returns the texts in rows that could be marks: those beside times, and the short words in notes.
func listUsedMarks(rows []gridRow) map[string]bool {
	marks := map[string]bool{}
	hasNotesColumn := false
	for _, row := range rows {
		label := row.getFirstFilledCell()
		mayHaveNotes := row.cells[0].text == "" || hasNotesColumn && slices.ContainsFunc(row.cells, isTime) ||
			findAttribute(label.text) == notesAttribute || findAttribute(label.text) == daysAttribute
		if len(row.listFilledIndexes()) > maxLegendCells {
			hasNotesColumn = hasNotesColumn || slices.ContainsFunc(row.cells[1:], func(c gridCell) bool {
				return findAttribute(c.text) == notesAttribute
			})
		}
		for _, c := range row.cells {
			if c.isTime {
				marks[c.time.mark] = true
			} else if mayHaveNotes && isShortNote(c) {
				for _, mark := range splitMarks(c.text) {
					marks[mark] = true
				}
			}
		}
	}
	return marks
}

func isShortNote(c gridCell) bool {
	return c.text != "" && utf8.RuneCountInString(c.text) <= 2*maxMarkLength && findAttribute(c.text) == noAttribute
}

func splitMarks(text string) []string {
	return strings.FieldsFunc(station.NormalizeWidth(text), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;/()", r)
	})
}

// footnote is the meaning of a mark or of a note's text.
type footnote struct {
	days                dayHeading
	hasDays             bool
	noPickup, noDropOff bool
}

// resolve returns the meanings of the marks in text, or of text itself. It reports false if one is unknown.
func (l legend) resolve(text string) (footnotes []footnote, ok bool) {
	text = station.NormalizeWidth(text)
	if _, isDefined := l[text]; !isDefined {
		if note, ok := parseFootnote(text); ok {
			return []footnote{note}, true
		}
	}
	for _, mark := range splitMarks(text) {
		marks := []string{mark}
		if _, isDefined := l[mark]; !isDefined { // It may be several marks of one character.
			marks = strings.Split(mark, "")
		}
		for _, mark := range marks {
			note, ok := parseFootnote(l[mark])
			if !ok {
				return nil, false
			}
			footnotes = append(footnotes, note)
		}
	}
	return footnotes, true
}

// parseFootnote parses the text of a footnote, and reports false if it is not understood.
func parseFootnote(text string) (footnote, bool) {
	text = strings.ToLower(text)
	daysText := noteVerbPattern.ReplaceAllString(noteNegationPattern.ReplaceAllString(text, "not $1"), "")
	if days, ok := parseDayHeading(daysText); ok {
		return footnote{days: days, hasDays: true}, true
	}
	if dayWordPattern.MatchString(text) || dateRangePattern.MatchString(text) {
		return footnote{}, false
	}
	note := footnote{noPickup: setDownPattern.MatchString(text), noDropOff: pickUpPattern.MatchString(text)}
	return note, note.noPickup || note.noDropOff || remarkPattern.MatchString(text) && !strings.Contains(text, "only")
}
