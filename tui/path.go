package tui

import (
	"os"
	"strings"
)

// ParsePath returns the path that a user typed or dragged into a field: without its quotes, and with ~ expanded.
func ParsePath(text string) string {
	path := strings.Trim(text, `'"`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}
