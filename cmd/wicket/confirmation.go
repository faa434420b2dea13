package main

import (
	"github.com/spf13/cobra"

	"wicket/station"
)

// applyOrConfirm runs change. If it fails with NeedsApproval, this shows the consequence, asks, and runs it again.
func (a *app) applyOrConfirm(cmd *cobra.Command, change func(station.Actor) error) error {
	actor := commandActor()
	err := change(actor)
	if station.CodeOf(err) != station.NeedsApproval {
		return err
	}
	say(cmd, "%s", a.language.Sentence(err))
	if err := confirm(cmd, "Go ahead?"); err != nil {
		return err
	}
	return change(actor.Confirm())
}
