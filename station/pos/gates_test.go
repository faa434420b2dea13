package pos

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
)

// Every gate scans the same ticket, and the steps of their claims run in any order.
func TestGates_SimultaneousScansAdmitExactlyOne(t *testing.T) {
	const number station.TicketNumber = 1
	rapid.Check(t, func(t *rapid.T) {
		all := make([]*gates, rapid.IntRange(2, 4).Draw(t, "gate count"))
		for i := range all {
			all[i] = &gates{
				terminal: station.TerminalID(1 + i),
				scans:    map[station.TicketNumber]*gateScan{},
				promises: map[station.TicketNumber]promise{},
			}
		}
		admittedCount := 0
		var stepsByGate [][]func()
		for _, gate := range all {
			responses := map[station.TerminalID]claimResponse{}
			steps := []func(){func() { gate.scans[number] = &gateScan{} }}
			for _, other := range rapid.Permutation(all).Draw(t, "peers") {
				if other != gate {
					steps = append(steps, func() {
						responses[other.terminal] = claimResponse{IsRefused: !other.grantClaim(gate.terminal, number)}
					})
				}
			}
			stepsByGate = append(stepsByGate, append(steps, func() {
				if gate.decideScan(number, responses) == 0 {
					admittedCount++
				} else {
					gate.endScan(number)
				}
			}))
		}
		for len(stepsByGate) > 0 {
			index := rapid.IntRange(0, len(stepsByGate)-1).Draw(t, "next gate")
			stepsByGate[index][0]()
			stepsByGate[index] = stepsByGate[index][1:]
			stepsByGate = slices.DeleteFunc(stepsByGate, func(steps []func()) bool { return len(steps) == 0 })
		}
		require.Equal(t, 1, admittedCount)
	})
}
