package feed

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"wicket/station/timetable"
)

// Every notation of weekdays is first converted to the digit notation. That has ISO 8601 weekday numbers, with
// Monday as 1, and ranges such as 1-5. invalidWeekday replaces a word that cannot be converted.
const (
	weekdayDigits  = "1234567"
	invalidWeekday = "?"

	// minWeekdayPrefixLength is the length of the shortest accepted abbreviation, such as "Mo".
	minWeekdayPrefixLength = 2
	// weekdayAbbreviationLength is the length of an exported abbreviation, such as "Mon".
	weekdayAbbreviationLength = 3
)

var (
	weekdayMaskPattern   = regexp.MustCompile(`^[01]{7}$`) // Monday first
	digitNotationPattern = regexp.MustCompile(`^(?:[1-7](?:-[1-7])?)*$`)
	englishWordPattern   = regexp.MustCompile(`[a-z]+\.?`)

	// digitNotationReplacer converts Chinese words and all punctuation to the digit notation.
	digitNotationReplacer = strings.NewReplacer(
		"每天", "1-7", "每日", "1-7", "天天", "1-7", "工作日", "1-5", "平日", "1-5",
		"月曜日", "1", "火曜日", "2", "水曜日", "3", "木曜日", "4", "金曜日", "5", "土曜日", "6", "日曜日", "7", "周末", "67", "双休日", "67",
		"单日", invalidWeekday, "双日", invalidWeekday, // odd and even dates, which are not supported
		"每周", "", "星期", "", "礼拜", "", "周", "", "週", "", "逢", "", "外", "", "和", "",
		"一", "1", "二", "2", "三", "3", "四", "4", "五", "5", "六", "6", "日", "7", "天", "7",
		"至", "-", "到", "-", "~", "-", "–", "-", "—", "-", "..", "-",
		"(", "", ")", "", ",", "", "、", "", ";", "", "/", "", "|", "", "&", "", "+", "", " ", "",
	)
	// englishKeywords maps the English words other than weekday names to the digit notation.
	englishKeywords = map[string]string{
		"daily":    "1-7",
		"everyday": "1-7",
		"all":      "1-7",
		"every":    "",
		"day":      "",
		"days":     "",
		"and":      "",
		"only":     "",
		"weekday":  "1-5",
		"weekdays": "1-5",
		"weekend":  "67",
		"weekends": "67",
		"to":       "-",
		"through":  "-",
		"thru":     "-",
		"on":       "",
		"m":        "1",
		"w":        "3",
		"f":        "5",
		"mwf":      "135",
		"tth":      "24",
		"mtwtf":    "1-5",
		"mtwtfss":  "1-7",
		"weds":     "3",
		"sasu":     "67",
	}
	digitSeparatorRemover = strings.NewReplacer("/", "", ",", "", " ", "")
)

// getWeekday returns the weekday at mondayOffset days after a Monday.
func getWeekday(mondayOffset int) time.Weekday {
	return (time.Monday + time.Weekday(mondayOffset)) % daysPerWeek
}

// parseWeekdayDigit converts one of weekdayDigits.
func parseWeekdayDigit(digit byte) time.Weekday { return getWeekday(int(digit - '1')) }

// parseWeekdayNotation is parseWeekdays for digits, English and Chinese.
func parseWeekdayNotation(text string) (weekdays timetable.Weekdays, ok bool) {
	if weekdayMaskPattern.MatchString(text) {
		for mondayOffset, flag := range text {
			if flag == '1' {
				weekdays = weekdays.With(getWeekday(mondayOffset))
			}
		}
		return weekdays, weekdays != 0
	}
	if isProbablyDate(text) {
		return 0, false
	}
	return parseDigitNotation(englishWordPattern.ReplaceAllStringFunc(text, convertEnglishWord))
}

// parseDigitNotation parses text whose words in Latin letters have been converted to digits.
func parseDigitNotation(text string) (weekdays timetable.Weekdays, ok bool) {
	digits := digitNotationReplacer.Replace(text)
	if !digitNotationPattern.MatchString(digits) {
		return 0, false
	}
	for index := range len(digits) {
		if digits[index] != '-' {
			weekdays = weekdays.With(parseWeekdayDigit(digits[index]))
			continue
		}
		// A range may wrap around the end of the week. The next iteration adds its last day.
		last := parseWeekdayDigit(digits[index+1])
		for day := parseWeekdayDigit(digits[index-1]); day != last; day = (day + 1) % daysPerWeek {
			weekdays = weekdays.With(day)
		}
	}
	return weekdays, true
}

// isProbablyDate detects dates such as 1/2/27 and 46421, which consist of weekdayDigits.
// Weekday digits must be strictly ascending, unless commas separate them.
func isProbablyDate(text string) bool {
	digits := []byte(digitSeparatorRemover.Replace(text))
	if len(digits) == 0 || strings.Trim(string(digits), weekdayDigits) != "" {
		return false
	}
	isAscending := slices.IsSorted(digits) && len(slices.Compact(digits)) == len(digits)
	return !isAscending && !strings.Contains(text, ",")
}

// convertEnglishWord converts a keyword, or a prefix of a weekday's plural name, to the digit notation.
func convertEnglishWord(word string) string {
	word = strings.TrimSuffix(word, ".")
	if digits, found := englishKeywords[word]; found {
		return digits
	}
	for mondayOffset, digit := range weekdayDigits {
		pluralName := strings.ToLower(getWeekday(mondayOffset).String()) + "s"
		if len(word) >= minWeekdayPrefixLength && strings.HasPrefix(pluralName, word) {
			return string(digit)
		}
	}
	return invalidWeekday
}

func formatWeekdays(weekdays timetable.Weekdays) string {
	if weekdays == timetable.EveryDay {
		return "daily"
	}
	var names []string
	for mondayOffset := range daysPerWeek {
		if day := getWeekday(mondayOffset); weekdays.Has(day) {
			names = append(names, day.String()[:weekdayAbbreviationLength])
		}
	}
	text := strings.Join(names, " ")
	if text == "Mon Tue Wed Thu Fri" {
		return "Mon-Fri"
	}
	return text
}
