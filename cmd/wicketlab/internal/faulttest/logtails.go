package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// logTailLineCount is how many of each log's last lines the report of a failed run has.
const logTailLineCount = 15

// formatLogTails returns the last lines of the fault log and of each terminal's log, which a test run does not keep.
func (c *cluster) formatLogTails() string {
	paths := []string{filepath.Join(c.dir, "faults.log")}
	for _, terminal := range c.terminals {
		paths = append(paths, terminal.LogPath)
	}
	var text strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			content = []byte(err.Error())
		}
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")
		fmt.Fprintf(&text, "The end of %s\n", filepath.Base(path))
		for _, line := range lines[max(0, len(lines)-logTailLineCount):] {
			fmt.Fprintf(&text, "    %.300s\n", line)
		}
	}
	return text.String()
}
