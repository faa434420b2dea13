package feed

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/timetable"
)

const monday station.Date = 20270201

var (
	yuan           = station.Currency{Code: "CNY", Digits: 2}
	defaultOptions = Options{Currency: yuan, Seats: &timetable.BusSize{Seats: 45}}
)

// fileSet maps file paths to their content.
type fileSet map[string]string

func zipFiles(t testing.TB, files fileSet) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(path)
		require.NoError(t, err)
		_, err = io.WriteString(member, files[path])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return buffer.Bytes()
}

func unzipFiles(t testing.TB, data []byte) fileSet {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	files := fileSet{}
	for _, member := range archive.File {
		content, err := fs.ReadFile(archive, member.Name)
		require.NoError(t, err)
		files[member.Name] = string(content)
	}
	return files
}

// readBytes is Read for a file in memory.
func readBytes(fileName string, data []byte, options Options) (*Result, error) {
	p := newParser(context.Background(), options)
	p.readFile(fileName, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	return p.buildResult(fileName)
}

// importBytes reads a file that must be valid, and returns its indexed timetable and its warnings.
func importBytes(t testing.TB, fileName string, data []byte, options Options) (*timetable.Timetable, []string) {
	t.Helper()
	result, err := readBytes(fileName, data, options)
	require.NoError(t, err)
	return encodeAndDecode(t, result.Timetable), result.Warnings
}

// encodeAndDecode converts source to the ledger's format and back, as an import does. The result is indexed.
func encodeAndDecode(t testing.TB, source *timetable.Timetable) *timetable.Timetable {
	t.Helper()
	data, err := source.Encode()
	require.NoError(t, err)
	decoded, err := timetable.Decode(data, time.UTC)
	require.NoError(t, err)
	return decoded
}

// describeRides lists the rides between two stops on date, each as "departs-arrives fare".
func describeRides(schedule *timetable.Timetable, from, to station.StopID, date station.Date) string {
	var descriptions []string
	zone := schedule.Zone(from)
	for _, departure := range schedule.ListDeparturesFrom(from, date.At(0, zone), date.At(hoursPerDay, zone)) {
		for legs := range departure.AllRideLegs() {
			ride := station.Ride{Departure: departure, Legs: legs}
			matchesStops := schedule.Covers(from, ride.From()) && schedule.Covers(to, ride.To())
			if !matchesStops || station.NewDate(ride.Departs()) != date {
				continue
			}
			fareText := "none"
			if fare, hasFare := schedule.Fare(departure, legs); hasFare {
				fareText = yuan.Format(fare)
			}
			times := ride.Departs().Format("15:04") + "-" + ride.Arrives().Format("15:04")
			descriptions = append(descriptions, times+" "+fareText)
		}
	}
	return strings.Join(descriptions, ", ")
}

// describeWeek lists all details, including IDs, of every ride in the week that begins on monday.
func describeWeek(schedule *timetable.Timetable) string {
	var lines []string
	start := monday.At(0, time.UTC)
	end := monday.Add(daysPerWeek).At(0, time.UTC)
	for _, stop := range schedule.Stops {
		for _, departure := range schedule.ListDeparturesFrom(stop.ID, start, end) {
			for legs := range departure.AllRideLegs() {
				fare, hasFare := schedule.Fare(departure, legs)
				ride := station.Ride{Departure: departure, Legs: legs}
				lines = append(lines, fmt.Sprintln(
					departure.ID, departure.Trip, departure.Route, departure.Carrier, departure.GateAt(legs.From),
					departure.Seats, legs, ride.From(), ride.To(), ride.Departs(), ride.Arrives(), fare, hasFare,
				))
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}

// requireRejection asserts that err has station.CodeInvalid and contains each of expectedPhrases.
func requireRejection(t *testing.T, err error, expectedPhrases ...string) {
	t.Helper()
	require.Equal(t, station.CodeInvalid, station.GetErrorCode(err), "error: %v", err)
	for _, phrase := range expectedPhrases {
		require.ErrorContains(t, err, phrase)
	}
}

// requireWarning asserts that one of warnings contains expectedPhrase.
func requireWarning(t *testing.T, warnings []string, expectedPhrase string) {
	t.Helper()
	require.Contains(t, strings.Join(warnings, "\n"), expectedPhrase)
}
