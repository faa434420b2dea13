package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"wicket/store/ledger"
)

// version is set by `make dist`. Other builds use the module version that Go derives from the checkout.
var version string

func formatVersion() string {
	moduleVersion := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		moduleVersion = info.Main.Version
	}
	return fmt.Sprintf("%s (ledger format %d)", cmp.Or(version, moduleVersion), ledger.CurrentFormat)
}
