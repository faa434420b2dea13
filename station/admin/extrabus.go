package admin

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// ExtraBus asks for one more run of a departure's stops, at its fares. Fields left empty are as on that departure.
type ExtraBus struct {
	Template      station.DepartureID
	Date          station.Date // on which it leaves its first stop
	DepartureTime string       // the time there, like 14:30
	Seats         int
	Trip          string
	Vehicle       string
	Driver        string
	Carrier       string // who is paid for it
	Gate          string
}

// AddExtraBus puts an extra bus on sale.
func (s *Service) AddExtraBus(ctx context.Context, actor station.Actor, request ExtraBus) (DispatchResult, error) {
	var result DispatchResult
	err := s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) (err error) {
		result.Departure, err = s.planExtraBus(snapshot, actor, request)
		if err != nil {
			return err
		}
		tx.PutDeparture(result.Departure)
		tx.LogEvent(station.AuditEvent{
			Action:  station.ActionExtraBus,
			Subject: snapshot.FormatDeparture(result.Departure),
			Detail:  joinNonEmpty(describeVehicle(result.Departure), request.Carrier),
		})
		return nil
	})
	if s.canChangeOffline(err) {
		result, err = s.addOfflineExtraBus(ctx, actor, request)
	}
	result.HasNewCarrier = request.Carrier != ""
	return result, err
}

// planExtraBus returns the departure of request, unless that is in the past or has been added already.
func (s *Service) planExtraBus(
	snapshot *catalog.Catalog, actor station.Actor, request ExtraBus,
) (*station.Departure, error) {
	extra, err := buildExtraBus(snapshot, actor, request)
	switch {
	case err != nil:
		return nil, err
	case extra.Calls[0].Departs.Before(s.Now()):
		return nil, station.Errorf(station.CodeInvalid,
			"%s is in the past; check the date and the time", snapshot.FormatTime(extra.Calls[0].Departs))
	case hasSameExtraBus(snapshot, extra):
		return nil, station.Errorf(station.CodeInvalid,
			"there is a %s already; give this bus another trip name", snapshot.FormatDeparture(extra))
	}
	return extra, nil
}

// hasSameExtraBus reports whether snapshot has a stored departure with the trip name and the first call of extra.
func hasSameExtraBus(snapshot *catalog.Catalog, extra *station.Departure) bool {
	return slices.ContainsFunc(snapshot.ListStoredDepartures(extra.ID.Date()), func(d *station.Departure) bool {
		return !d.IsCancelled() && d.Trip == extra.Trip && d.Calls[0].Equal(extra.Calls[0])
	})
}

func buildExtraBus(snapshot *catalog.Catalog, actor station.Actor, request ExtraBus) (*station.Departure, error) {
	template, err := snapshot.FindDeparture(request.Template)
	if err != nil {
		return nil, err
	}
	if request.Seats != 0 {
		if err := checkBusSize(request.Seats); err != nil {
			return nil, err
		}
	}
	firstCall := template.Calls[0]
	date := cmp.Or(request.Date, station.NewDate(firstCall.Departs))
	start, err := parseTimeOnDate(request.DepartureTime, date, snapshot.Timetable.Zone(firstCall.Stop))
	if err != nil {
		return nil, err
	}
	extra := &station.Departure{
		ID:      snapshot.NextUnusedID(date, template.ID),
		TripID:  template.TripID,
		Route:   template.Route,
		Carrier: template.Carrier,
		Seats:   cmp.Or(request.Seats, template.Seats),
		Calls:   shiftCalls(snapshot, template.Calls, start.Sub(firstCall.Departs)),
	}
	if err := checkSeatsPlausible(actor, extra.Seats, template.Seats); err != nil {
		return nil, err
	}
	extra.Trip, err = station.CleanName("trip", cmp.Or(request.Trip, template.Trip+"+"))
	if err != nil {
		return nil, err
	}
	if err := setCrew(extra, request.Vehicle, request.Driver); err != nil {
		return nil, err
	}
	if request.Carrier != "" {
		extra.Carrier, err = snapshot.ResolveCarrierName(actor, request.Carrier)
		if err != nil {
			return nil, err
		}
	}
	extra.Gate, err = station.CleanName("gate", cmp.Or(request.Gate, template.Gate))
	if err != nil {
		return nil, err
	}
	if snapshot.Rules.RequiresRealName(template) && !snapshot.Rules.RequiresRealName(extra) {
		extra.Trip = template.Trip // The real-name rule matches this name.
	}
	return extra, nil
}

// shiftCalls returns a copy of calls whose times are later by offset.
func shiftCalls(snapshot *catalog.Catalog, calls []station.Call, offset time.Duration) []station.Call {
	shifted := slices.Clone(calls)
	for i, call := range calls {
		zone := snapshot.Timetable.Zone(call.Stop)
		shifted[i].Arrives = call.Arrives.Add(offset).In(zone)
		shifted[i].Departs = call.Departs.Add(offset).In(zone)
	}
	return shifted
}
