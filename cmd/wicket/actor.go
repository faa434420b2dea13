package main

import (
	"os/user"

	"wicket/station"
)

// getShellActor returns the operating system's user, as the audit log records it.
func getShellActor() station.Actor {
	name := "unknown"
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return station.Actor{Operator: "shell:" + name}
}
