package redisstore

import (
	"embed"
	"fmt"

	"github.com/redis/go-redis/v9"

	"wicket/station"
)

//go:embed *.lua
var scriptFiles embed.FS

var (
	allocateScript = newScript("allocate.lua")
	reloadScript   = newScript("reload.lua")
	holdsScript    = newScript("holds.lua")
	mirrorScript   = newScript("mirror.lua")
	repairScript   = newScript("repair.lua")
	counterScript  = newScript("counter.lua")
)

// newScript concatenates the constants that come from Go, the helpers in claims.lua, and the file fileName.
func newScript(fileName string) *redis.Script {
	constants := fmt.Sprintf("local HOLD_HORIZON_MS, LAST_NUMBER = %d, %d\n",
		station.HoldHorizon.Milliseconds(), int32(station.LastTicketNumber))
	return redis.NewScript(constants + mustReadScript("claims.lua") + mustReadScript(fileName))
}

func mustReadScript(fileName string) string {
	source, err := scriptFiles.ReadFile(fileName)
	if err != nil {
		panic(err) // The files are embedded, so only a wrong fileName fails.
	}
	return string(source)
}
