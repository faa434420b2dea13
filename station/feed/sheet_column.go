package feed

import (
	"regexp"
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/i18n"
)

// column is the meaning of a spreadsheet's column. An export has its columns in the order of these constants.
type column int

const (
	tripColumn column = iota
	fromColumn
	toColumn
	departsColumn
	arrivesColumn
	fareColumn
	seatsColumn
	daysColumn
	carrierColumn
	gateColumn
	routeColumn
	fromNameColumn
	toNameColumn
	runColumn
	fromCallColumn
	toCallColumn
	timeZoneColumn
	stopColumn
	stopNameColumn
	sequenceColumn
	columnCount
)

// firstOptionalColumn and the columns after it are exported only if the timetable needs them.
const firstOptionalColumn = routeColumn

// acceptedHeadings lists the headings of each column. An export uses the first one in its language.
var acceptedHeadings = [columnCount][]string{
	tripColumn: {
		"trip", "trip id", "trip no", "trip number", "trip name", "service", "service no",
		"班次", "班次号", "班次编号", "班次名称", "车次", "车次号", "班号", "車次",
	},
	fromColumn: {
		"from", "origin", "from stop", "from station", "departure station",
		"始发站", "始发", "始发地", "起点", "起点站", "出发站", "出发地", "发车站", "上车站", "乘车站", "始發站",
		"起站",
	},
	toColumn: {
		"to", "destination", "to stop", "to station", "arrival station",
		"到达站", "到达地", "到站", "终点", "终点站", "终到站", "目的地", "目的站", "下车站", "到達站", "迄站",
	},
	departsColumn: {
		"departs", "depart", "departure", "departure time", "dep", "leaves", "time",
		"发车时间", "发车", "发车时刻", "出发时间", "开车时间", "发班时间", "时间", "發車時間",
	},
	arrivesColumn: {
		"arrives", "arrive", "arrival", "arrival time", "arr",
		"到达时间", "到站时间", "到达时刻", "预计到达", "预计到达时间", "抵达时间", "到達時間",
	},
	fareColumn: {
		"fare", "price", "full fare", "ticket price",
		"adult", "adult fare", "adult price", "adult single", "single fare", "one way fare",
		"票价", "成人票", "成人票价", "全票", "全价", "全票价", "全票票价", "价格", "票價",
	},
	seatsColumn: {
		"seats", "seat", "seat count", "capacity",
		"座位数", "座位", "座数", "总座位数", "定员", "核载人数", "座位數",
	},
	daysColumn: {
		"days", "day", "runs", "runs on", "weekdays", "operating days", "date", "dates",
		"班期", "运行日", "运行日期", "运营日", "运营日期", "开行日", "开行日期", "发车日期", "发班日期", "日期",
		"星期",
	},
	carrierColumn: {
		"carrier", "operator", "company", "agency",
		"承运人", "承运商", "承运公司", "承运单位", "客运公司", "运输公司", "营运单位", "公司", "车队", "承運人",
	},
	gateColumn: {
		"gate", "bay", "platform", "stand",
		"检票口", "检票门", "上车口", "乘车口", "发车位", "站台", "檢票口",
	},
	routeColumn:    {"route", "line", "线路", "线路名称", "路线", "路線"},
	fromNameColumn: {"from name", "始发站名称"},
	toNameColumn:   {"to name", "到达站名称"},
	runColumn:      {"run"},
	fromCallColumn: {"from call"},
	toCallColumn:   {"to call"},
	timeZoneColumn: {"time zone", "时区"},
	stopColumn:     {"stop", "stop id", "station", "站点", "站名", "车站", "停靠站", "途经站", "经停站", "站点名称"},
	stopNameColumn: {"stop name", "station name"},
	sequenceColumn: {"sequence", "seq", "stop sequence", "站序", "顺序"},
}

var (
	// columnsByHeading has the lower-case letters of each of acceptedHeadings as a key.
	columnsByHeading = indexHeadings()
	// annotationPattern matches a note in a heading, such as a unit. Group 1 is the text inside brackets.
	annotationPattern = regexp.MustCompile(`[(\[【](.*?)[)\]】]|/元$`)
)

// String returns the column's default English heading.
func (c column) String() string { return acceptedHeadings[c][0] }

// getHeading returns the column's default heading in language, or in English if it has none in language.
func (c column) getHeading(language i18n.Language) string {
	if language == i18n.Chinese {
		for _, heading := range acceptedHeadings[c] {
			if extractLetters(heading, unicode.Han) != "" {
				return heading
			}
		}
	}
	return c.String()
}

func indexHeadings() map[string]column {
	columns := map[string]column{}
	for col := range columnCount {
		for _, heading := range acceptedHeadings[col] {
			columns[extractLetters(heading, unicode.Letter)] = col
		}
	}
	return columns
}

// extractLetters returns the runes of text that are in letters, in lower case.
func extractLetters(text string, letters *unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(letters, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// findColumn returns the column of a heading such as "Departure time", "票价（元）" or "Trip 班次".
// Both parts of a bilingual heading must identify the same column.
func findColumn(heading string) (column, bool) {
	heading = annotationPattern.ReplaceAllString(station.NormalizeWidth(heading), "")
	if col, found := columnsByHeading[extractLetters(heading, unicode.Letter)]; found {
		return col, true
	}
	chineseColumn, hasChinese := columnsByHeading[extractLetters(heading, unicode.Han)]
	englishColumn, hasEnglish := columnsByHeading[extractLetters(heading, unicode.Latin)]
	return chineseColumn, hasChinese && hasEnglish && chineseColumn == englishColumn
}
