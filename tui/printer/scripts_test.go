package printer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/timetable"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
)

// printDocument prints document on a new printer, with the settings that configure leaves.
func printDocument(t *testing.T, document printer.Document, configure func(*printer.Settings)) printertest.Printout {
	device := printertest.Start(t)
	settings := device.Settings()
	configure(&settings)
	require.NoError(t, settings.Print(t.Context(), printer.Job{Documents: []printer.Document{document}}).Err)
	return device.WaitForPrintouts(1)[0]
}

func TestPrint_TextOrImageByCharset(t *testing.T) {
	const image = printertest.ImageLine
	names := []string{"杭州", "Łódź", "Москва", "เชียงใหม่", "Jose\u0301"}
	var document printer.Document
	for _, name := range names {
		document.Rows = append(document.Rows, printer.Row{Left: name})
	}
	for charset, expected := range map[printer.Charset][]string{
		printer.CharsetGBK:    {"杭州", image, image, image, image},
		printer.CharsetCP1252: {image, image, image, image, "José"},
		printer.CharsetCP852:  {image, "Łódź", image, image, "José"},
		printer.CharsetCP866:  {image, image, "Москва", image, image},
		printer.CharsetASCII:  {image, image, image, image, image},
	} {
		actual := printDocument(t, document, func(settings *printer.Settings) { settings.Charset = charset })
		require.Equal(t, expected, strings.Fields(actual.Text), charset)
	}
}

func TestPrint_ColumnCountAppliesToTextAndImages(t *testing.T) {
	document := printer.Document{Rows: []printer.Row{
		{Left: "From", Right: "Leeds"},
		{Left: "To", Right: "เชียงใหม่", Large: true},
		{Left: strings.Repeat("Київ ", 9)},
	}}
	actual := printDocument(t, document, func(settings *printer.Settings) { settings.Columns = 42 })
	require.Len(t, strings.Split(actual.Text, "\n")[0], 42)
	require.Len(t, actual.Images, 3, "the last row wraps")
	require.Equal(t, 42*12/8, actual.Images[0].BytesPerRow)
	require.Equal(t, actual.Images[1].RowCount()+24, actual.Images[0].RowCount())
}

func TestPrint_CurrencyCodeWithoutGlyph(t *testing.T) {
	for _, test := range []struct {
		charset        printer.Charset
		code, expected string
	}{
		{printer.CharsetGBK, "EUR", "EUR 45.00"},
		{printer.CharsetGBK, "GBP", "GBP 45.00"},
		{printer.CharsetCP1252, "INR", "INR 45.00"},
		{printer.CharsetCP1252, "EUR", "€45.00"},
		{printer.CharsetCP866, "CNY", "CNY 45.00"},
	} {
		ticket := printer.Ticket{
			Ticket:   station.Ticket{Fare: 4500},
			Currency: station.Currency{Code: test.code, Digits: 2},
		}
		actual := printDocument(t, ticket.BuildDocument(i18n.English), func(settings *printer.Settings) {
			settings.Charset = test.charset
		})
		require.Contains(t, actual.Text, " "+test.expected+"\n")
	}
}

func TestChooseCharset_FollowsGroup(t *testing.T) {
	for _, test := range []struct {
		currency, stopName string
		expected           printer.Charset
	}{
		{"CNY", "East", printer.CharsetGBK},
		{"GBP", "Leeds", printer.CharsetCP1252},
		{"PLN", "Łódź", printer.CharsetCP852},
		{"BGN", "София", printer.CharsetCP866},
		{"THB", "เชียงใหม่", printer.CharsetCP1252},
	} {
		snapshot := &catalog.Catalog{
			Group:     station.Group{Currency: station.Currency{Code: test.currency}},
			Timetable: &timetable.Timetable{Stops: []timetable.Stop{{Name: test.stopName}}},
		}
		require.Equal(t, test.expected, printer.ChooseCharset(snapshot), test.currency)
	}
}
