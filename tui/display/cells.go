package display

import (
	"strconv"
	"strings"
	"time"

	"wicket/station"
	"wicket/tui"
)

const timeLayout = "15:04"

// renderStatus returns the status of ride, and a detail for the line below it.
func (d *Display) renderStatus(ride station.Ride, now time.Time) (status, detail tui.Line) {
	if ride.Delay != 0 {
		detail = tui.StyleWarning.Render(" " + d.T("now %s", ride.Departs().Format(timeLayout)))
	}
	scheduled := getScheduledTime(ride)
	switch stage := ride.GetStage(ride.Legs.From); {
	case ride.IsCancelled():
		return renderBadge(tui.StyleBannerError, d.T("CANCELLED")), nil
	case stage == station.StageDeparted:
		return renderBadge(tui.StyleDim, d.T("Departed")), nil
	case stage == station.StageBoarding:
		return renderBadge(tui.StyleBannerOK, d.T("BOARDING")), detail
	case ride.Delay != 0:
		return renderBadge(tui.StyleWarning, d.T("Delayed")), detail
	case stage == station.StageReportedIn:
		return renderBadge(tui.StyleSuccess, d.T("Bus is here")), nil
	case station.NewDate(scheduled) > station.NewDate(now.In(scheduled.Location())):
		return renderBadge(tui.StylePlain, d.T("Tomorrow")), nil
	case d.seats.isOutOfDate(): // A delay that was entered elsewhere may not have arrived.
		return renderBadge(tui.StylePlain, d.T("Scheduled")), nil
	default:
		return renderBadge(tui.StyleSuccess, d.T("On time")), nil
	}
}

func renderBadge(style tui.Style, text string) tui.Line { return style.Render(" " + text + " ") }

// renderSeats returns the number of seats that are left to the destination of ride, or why there is none.
func (d *Display) renderSeats(ride station.Ride, now time.Time) tui.Line {
	availability, isLoaded := d.seats.byRide[newRideKey(ride)]
	switch {
	case ride.IsCancelled() || ride.HasLeft(ride.Legs.From):
		return nil
	case station.GetErrorCode(d.snapshot.CheckOnSale(ride, now, station.Actor{})) == station.CodeSalesClosed:
		return tui.StyleDim.Render(d.T("No sales"))
	case ride.IsUnreserved():
		return tui.StylePlain.Render(d.T("On sale"))
	case !isLoaded || d.seats.isOutOfDate():
		return tui.StyleDim.Render("–")
	case availability.SeatsLeft == 0:
		return tui.StyleError.Render(d.T("Full"))
	default:
		return tui.StyleStrong.Render(strconv.Itoa(availability.SeatsLeft))
	}
}

// formatGate returns the gate of ride, unless nobody should go there.
func formatGate(ride station.Ride) string {
	if ride.IsCancelled() {
		return ""
	}
	return ride.GateAt(ride.Legs.From)
}

// formatVia lists the stops of ride before its destination, or is empty.
func (d *Display) formatVia(ride station.Ride) string {
	var names []string
	for _, call := range ride.Calls[ride.Legs.From+1 : ride.Legs.To] {
		if !call.NoDropOff {
			names = append(names, d.formatStop(call.Stop))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return d.T("via %s", strings.Join(names, ", "))
}

// formatStop returns the name of the station that has stop. A passenger does not need the arrival platform.
func (d *Display) formatStop(stop station.StopID) string {
	return d.snapshot.StopName(d.snapshot.Timetable.ParentStation(stop))
}
