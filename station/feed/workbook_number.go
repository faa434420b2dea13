package feed

import (
	"fmt"
	"math"
	"strconv"

	"github.com/xuri/excelize/v2"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	// excelDigits is one significant digit less than Excel displays, which removes a formula's rounding error.
	excelDigits = 14
	// minDateSerial is the serial number of a date in 1927. A time of at least this value includes a date.
	minDateSerial = 10_000
	// maxClockHours bounds the hours of a time that is written as a plain number, such as 25.10 or 2510.
	maxClockHours = 48
	// hourMultiplier is the value of one hour in a time that is written as HHMM.
	hourMultiplier = 100
	// minuteTolerance is how far, in minutes, an unformatted fraction of a day may be from a whole minute.
	minuteTolerance = 0.1
)

// convertCell returns the value of c for col. A numeric cell is converted from its number and format to the
// column's canonical notation, so its displayed text is never parsed.
func (s *sheetParser) convertCell(position sourcePosition, c cell, col column) (string, error) {
	if !c.isNumeric {
		return c.text, nil
	}
	switch col {
	case departsColumn, arrivesColumn:
		return c.formatTime()
	case daysColumn:
		return c.formatDays()
	case fareColumn, seatsColumn, fromCallColumn, toCallColumn, sequenceColumn:
		if !c.format.isQuantity() {
			return "", station.Errorf(station.CodeInvalid,
				"%q is formatted as a date, a time or a percentage; format the cell as a number and type it again",
				c.text)
		}
		if col == fareColumn {
			return s.formatFare(position, c), nil
		}
		return strconv.FormatFloat(roundToExcelDigits(c.number), 'f', -1, 64), nil
	default:
		return c.text, nil
	}
}

// formatFare rounds c.number to the currency's digits, with a half away from zero.
func (s *sheetParser) formatFare(position sourcePosition, c cell) string {
	scale := math.Pow10(s.Currency.Digits)
	minorUnits := roundToExcelDigits(c.number * scale)
	rounded := math.Round(minorUnits)
	fare := strconv.FormatFloat(rounded/scale, 'f', s.Currency.Digits, 64)
	if rounded != minorUnits {
		s.warn(position, "%v is rounded to %s", roundToExcelDigits(c.number), fare)
	}
	return fare
}

// formatTime converts a fraction of a day in a time format, or 8.05 or 805 in a number format, to a time.
// It rejects a number that is ambiguous.
func (c cell) formatTime() (string, error) {
	number := roundToExcelDigits(c.number)
	switch {
	case number < 0:
		return "", newInvalidTimeError(c.text)
	case c.format.hasTime && number < maxTripDays:
		return formatDayFraction(number), nil
	case c.format.hasTime && !c.format.hasDate && number >= minDateSerial:
		return formatDayFraction(math.Mod(c.number, 1)), nil
	case c.format.isQuantity():
		return c.formatQuantityAsTime(number)
	default:
		return "", newInvalidTimeError(c.text)
	}
}

// formatQuantityAsTime is formatTime for a cell in a number format. number is c.number, rounded to excelDigits.
func (c cell) formatQuantityAsTime(number float64) (string, error) {
	hundredths := roundToExcelDigits(c.number * hourMultiplier)
	hasNonzeroSecondDecimal := math.Mod(hundredths, 10) != 0
	minutes := c.number * minutesPerDay
	isNearWholeMinute := math.Abs(minutes-math.Round(minutes)) < minuteTolerance
	switch {
	case isInteger(number) && (number >= hourMultiplier || c.format.isZeroPadded && !c.format.hasTwoDecimals):
		return c.formatHoursAndMinutes(number) // 805 or 0030
	case isInteger(hundredths) && (c.format.hasTwoDecimals || number > 1 && hasNonzeroSecondDecimal):
		return c.formatHoursAndMinutes(hundredths) // 8.05
	case number < 1 && !isInteger(hundredths) && !c.format.hasTwoDecimals && isNearWholeMinute:
		return formatDayFraction(math.Round(minutes) / minutesPerDay), nil // a time whose format was removed
	default:
		return "", newInvalidTimeError(c.text)
	}
}

// formatHoursAndMinutes converts digits such as 805 to 08:05.
func (c cell) formatHoursAndMinutes(digits float64) (string, error) {
	hours := int(digits) / hourMultiplier
	minutes := int(digits) % hourMultiplier
	if digits >= maxClockHours*hourMultiplier || minutes >= minutesPerHour {
		return "", newInvalidTimeError(c.text)
	}
	return fmt.Sprintf("%02d:%02d", hours, minutes), nil
}

func formatDayFraction(days float64) string {
	return timetable.Seconds(math.Round(days * float64(timetable.SecondsPerDay))).String()
}

// formatDays rejects a date that is displayed without its year, because Excel converts a typed 1-5 to one.
func (c cell) formatDays() (string, error) {
	if c.format.isQuantity() {
		return c.text, nil // The digits are weekdays, and a format such as 0000000 supplies the leading zeros.
	}
	midnight, err := excelize.ExcelDateToTime(c.number, c.uses1904Dates)
	if err != nil || !c.format.hasFullDate {
		return "", station.Errorf(station.CodeInvalid,
			"%q could be a date or weekdays; show the date with its year, or write weekdays like Mon-Fri", c.text)
	}
	return station.NewDate(midnight).String(), nil
}

func roundToExcelDigits(number float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', excelDigits, 64), 64)
	return rounded
}

func isInteger(number float64) bool { return number == math.Trunc(number) }
