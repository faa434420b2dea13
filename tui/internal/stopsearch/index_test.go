package stopsearch

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/timetable"
)

func TestSearch_MatchingAndRanking(t *testing.T) {
	const limit = 3
	index := NewIndex([]timetable.Stop{
		{ID: "hang", Code: "101", Name: "杭州"},
		{ID: "hu", Code: "102", Name: "湖州"},
		{ID: "s1", Code: "1010", Name: "杭州南站"},
		{ID: "s2", Name: "重庆"},
		{ID: "s3", Name: "厦门"},
		{ID: "s4", Name: "吕梁"},
		{ID: "s5", Name: "Zürich Main Station"},
		{ID: "s6", Name: "Ningbo Port 宁波港"},
		{ID: "s7", Name: "西安"},
		{ID: "s8", Name: "Łódź"},
		{ID: "s9", Name: "Tromsø"},
		{ID: "s10", Name: "Охрид"},
	})
	salesCounts := map[station.StopID]int{"hu": 5, "s1": 2}
	for _, test := range []struct {
		query    string
		expected []string
	}{
		{"hz", []string{"湖州", "杭州南站", "杭州"}},
		{"ＨＺ", []string{"湖州", "杭州南站", "杭州"}},
		{"hangzhou", []string{"杭州南站", "杭州"}},
		{"lodz", []string{"Łódź"}},
		{"tromso", []string{"Tromsø"}},
		{"okhrid", []string{"Охрид"}},
		{"охр", []string{"Охрид"}},
		{"hangzn", []string{"杭州南站"}},
		{"杭州", []string{"杭州", "杭州南站"}},
		{"南站", []string{"杭州南站"}},
		{"101", []string{"杭州", "杭州南站"}},
		{"１０２", []string{"湖州"}},
		{"cq", []string{"重庆"}},
		{"xiamen", []string{"厦门"}},
		{"lvliang", []string{"吕梁"}},
		{"luliang", []string{"吕梁"}},
		{"xi'an", []string{"西安"}},
		{"zuri", []string{"Zürich Main Station"}},
		{"zms", []string{"Zürich Main Station"}},
		{"ain sta", []string{"Zürich Main Station"}},
		{"nbg", []string{"Ningbo Port 宁波港"}},
		{"port", []string{"Ningbo Port 宁波港"}},
		{"", []string{"湖州", "杭州南站", "Łódź"}},
		{"qqq", nil},
		{"??", nil},
		{strings.Repeat("h", 100), nil},
	} {
		var actual []string
		for _, stop := range index.Search(test.query, salesCounts, limit) {
			actual = append(actual, stop.Name)
		}
		require.Equal(t, test.expected, actual, "query %q", test.query)
	}
}

func BenchmarkSearch_5000Stops(b *testing.B) {
	stops := make([]timetable.Stop, 5000)
	for stopIndex := range stops {
		name := string([]rune{'一' + rune(stopIndex), '氀' + rune(stopIndex%700), '站'})
		stops[stopIndex] = timetable.Stop{ID: station.StopID(strconv.Itoa(stopIndex)), Name: name}
	}
	index := NewIndex(stops)
	for b.Loop() {
		index.Search("hz", nil, 20)
	}
}
