package main

import (
	"context"
	"errors"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
)

// seedDemoPrices defines the demo's tax, fare types, extras, a payment method and a holiday fare for next week.
// Only the second station charges a fee, so that a first sale costs what the list of departures shows.
func seedDemoPrices(ctx context.Context, application *app.App) error {
	const holidayStartDays, holidayEndDays = 7, 9
	service := application.Admin
	actor := station.Actor{}
	newItem := func(id, englishName, chineseName string) admin.ItemChange {
		return admin.ItemChange{ID: id, EnglishName: &englishName, ChineseName: &chineseName}
	}
	today := application.Client.Today()
	feeStop := string(application.Client.Catalog().Timetable.Stops[1].ID)
	return errors.Join(
		service.SetRule(ctx, actor, "tax_percent", "9"),
		service.SetRule(ctx, actor, "smallest_coin", "0.10"),
		service.SetRule(ctx, actor, "legal_name", "Demo Stations Ltd"),
		service.SetFareType(ctx, actor, admin.FareTypeChange{
			ItemChange: newItem("student", "student", "学生票"), Percent: new("75"),
		}),
		service.SetExtra(ctx, actor, admin.ExtraChange{
			ItemChange: newItem("luggage", "luggage", "行李"), Price: new("10"), Revenue: new("carrier"),
		}),
		service.SetExtra(ctx, actor, admin.ExtraChange{
			ItemChange: newItem("insurance", "insurance", "保险"), Price: new("3"), TaxPercent: new("6"),
			IsRefundable: new(false),
		}),
		service.SetExtra(ctx, actor, admin.ExtraChange{
			ItemChange: newItem("station_fee", "station fee", "站务费"), Price: new("1"),
			IsAutomatic: new(true), Stop: &feeStop,
		}),
		service.SetMethod(ctx, actor, admin.MethodChange{
			ItemChange: newItem("transfer", "transfer", "转账"), NeedsReference: new(true),
		}),
		service.SetFare(ctx, actor, station.FareOverride{
			Percent:   120 * station.RatePerPercent,
			FirstDate: today.Add(holidayStartDays),
			LastDate:  today.Add(holidayEndDays),
		}),
	)
}
