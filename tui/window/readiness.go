package window

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/query"
	"wicket/tui"
)

// showReadiness tells the clerk, in the background, what could be sold without the servers.
func (w *Window) showReadiness() tea.Cmd {
	check := func(ctx context.Context) (notice, error) {
		readiness, isApplicable := w.sales.CheckReadiness(ctx)
		if !isApplicable {
			return notice{}, nil
		}
		return w.describeReadiness(readiness, w.sales.Status().OfflineNumbers), nil
	}
	return w.runInBackground(check, func(result notice, _ error) tea.Cmd {
		if w.notice.text == "" {
			w.notice = result
		}
		return nil
	})
}

func (w *Window) describeReadiness(readiness query.Readiness, numberCount int) notice {
	text := w.T("Without servers: %d tickets; %d seats today, %d tomorrow, %d later.",
		numberCount, readiness.SeatsToday, readiness.SeatsTomorrow, readiness.SeatsLater)
	if len(readiness.Unreachable) > 0 {
		return notice{tui.StyleWarning, w.T("Cannot reach %s.", strings.Join(readiness.Unreachable, ", ")) + " " + text}
	}
	return notice{tui.StylePlain, text}
}

// showErrorOrReclaim shows err. If it is about the seats of a terminal that is off,
// a supervisor can reclaim those here instead, and retry then runs.
func (w *Window) showErrorOrReclaim(err error, retry func() tea.Cmd) tea.Cmd {
	holder, isStranded := station.FindStrandedHolder(err)
	if !isStranded {
		return w.showError(err)
	}
	warning := station.Errorf(station.CodeNeedsApproval, "the last seats are with %s, which is off or cut off; a "+
		"supervisor can reclaim its seats here, but any that it has sold offline may then be sold twice", holder)
	return w.askApproval(warning, func(approved station.Actor) tea.Cmd {
		reclaim := func(ctx context.Context) (struct{}, error) {
			return struct{}{}, w.admin.ReclaimSeats(ctx, approved, holder)
		}
		return w.runBlocking(reclaim, func(_ struct{}, err error) tea.Cmd {
			if err != nil {
				return w.showError(err)
			}
			return retry()
		})
	})
}
