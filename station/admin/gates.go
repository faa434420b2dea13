package admin

import (
	"context"
	"strings"

	"wicket/station"
)

// StopGate is a gate at one of a departure's stops. No stop means its first.
type StopGate struct {
	Stop station.StopID
	Gate string
}

// SetGates changes a departure's gate at some of its stops.
func (s *Service) SetGates(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
	gates ...StopGate,
) (DispatchResult, error) {
	result, err := s.updateDeparture(ctx, actor, id, "gate_change", func(u *departureUpdate) (string, error) {
		var changes []string
		for _, stopGate := range gates {
			call, err := u.catalog.RequireBoardingCall(u.Departure, stopGate.Stop)
			if err != nil {
				return "", err
			}
			gate, err := station.CleanName("gate", stopGate.Gate)
			if err != nil {
				return "", err
			}
			u.SetGate(call, gate)
			changes = append(changes, gate+" · "+u.catalog.StopName(u.Calls[call].Stop))
		}
		return strings.Join(changes, ", "), u.CheckNotCancelled()
	})
	result.Gates = gates
	return result, err
}
