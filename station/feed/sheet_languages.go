package feed

import (
	"regexp"
	"slices"
	"strings"

	"wicket/station/timetable"
)

// dayVocabulary is the words of one language for the days of the week.
type dayVocabulary struct {
	names    string // of the seven days, Monday first
	keywords map[string]string
}

// dayVocabularies are the languages, besides English and Chinese, in which weekdays are read.
var dayVocabularies = []dayVocabulary{
	{"montags dienstags mittwochs donnerstags freitags samstags sonntags",
		map[string]string{"täglich": "1-7", "bis": "-", "und": "", "nur": "", "am": ""}},
	{
		"lundis mardis mercredis jeudis vendredis samedis dimanches",
		map[string]string{
			"quotidien": "1-7",
			"tous":      "1-7",
			"au":        "-",
			"à":         "-",
			"et":        "",
			"du":        "",
			"le":        "",
			"les":       "",
			"jours":     "",
		},
	},
	{
		"lunes martes miércoles jueves viernes sábados domingos",
		map[string]string{
			"diario":     "1-7",
			"laborables": "",
			"a":          "-",
			"y":          "",
			"de":         "",
			"miercoles":  "3",
			"sabado":     "6",
			"sabados":    "6",
		},
	},
	{"lunedì martedì mercoledì giovedì venerdì sabato domenica",
		map[string]string{"giornaliero": "1-7", "al": "-", "a": "-", "e": "", "dal": "", "da": ""}},
	{"segundas terças quartas quintas sextas sábados domingos",
		map[string]string{"diário": "1-7", "a": "-", "e": "", "de": ""}},
	{"maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
		map[string]string{"dagelijks": "1-7", "tm": "-", "en": ""}},
	{"poniedziałek wtorek środa czwartek piątek sobota niedziela",
		map[string]string{"codziennie": "1-7", "i": "", "pn": "1", "pt": "5", "sb": "6", "nd": "7"}},
}

var (
	latinWordPattern = regexp.MustCompile(`\p{Latin}+\.?`)
	// connectiveReplacer rewrites the forms that are not separate words, as in "Sonn- und Feiertag" and "t/m".
	connectiveReplacer = strings.NewReplacer("t/m", "tm", "-feira", "", "- und", " und")
)

// parseWeekdays parses lower-case text in any supported notation and language. Empty text is the empty set.
// It reports false if languages other than English give it different meanings, as they do "so".
func parseWeekdays(text string) (weekdays timetable.Weekdays, ok bool) {
	weekdays, ok = parseWeekdayNotation(text)
	if ok || !latinWordPattern.MatchString(text) {
		return weekdays, ok
	}
	var meanings []timetable.Weekdays
	for _, vocabulary := range dayVocabularies {
		digits := latinWordPattern.ReplaceAllStringFunc(connectiveReplacer.Replace(text), vocabulary.convertWord)
		if weekdays, ok := parseDigitNotation(digits); ok && weekdays != 0 {
			meanings = append(meanings, weekdays)
		}
	}
	if len(slices.Compact(meanings)) != 1 {
		return 0, false
	}
	return meanings[0], true
}

// convertWord converts a keyword, or a prefix of exactly one weekday's name, to the digit notation.
func (v dayVocabulary) convertWord(word string) string {
	word = strings.TrimSuffix(word, ".")
	if digits, found := v.keywords[word]; found {
		return digits
	}
	digits := ""
	for mondayOffset, name := range strings.Fields(v.names) {
		if strings.HasPrefix(name, word) {
			digits += weekdayDigits[mondayOffset : mondayOffset+1]
		}
	}
	if len(digits) != 1 || len(word) < minWeekdayPrefixLength {
		return invalidWeekday
	}
	return digits
}
