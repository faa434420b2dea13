package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"wicket/cmd/internal/app"
)

// The free disk space below which the result is a warning, and an error.
const (
	freeBytesWarningThreshold = 1 << 30
	freeBytesErrorThreshold   = 100 << 20
)

// dataFileExtensions distinguish Wicket's files from others in the data directory, such as a timetable or a report.
var dataFileExtensions = []string{".db", ".db-wal", ".db-shm", ".db-mark", ".json", ".lock", ".log"}

func (c *checker) checkFiles() {
	entries, err := os.ReadDir(c.dataDir)
	if err != nil {
		c.addError("files", err.Error(), "run Wicket as the data directory's owner")
		return
	}
	var dataFiles, oldDatabases []string
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(dataFileExtensions, filepath.Ext(name)) {
			dataFiles = append(dataFiles, filepath.Join(c.dataDir, name))
		}
		if filepath.Ext(name) == ".db" && name != app.LedgerFile && name != app.JournalFile {
			oldDatabases = append(oldDatabases, name)
		}
	}
	c.checkPermissions(dataFiles)
	if len(oldDatabases) > 0 {
		c.addWarning("old copies", "personal data is not erased from "+strings.Join(oldDatabases, ", "),
			"delete them once `wicket audit` is clean and you have a backup")
	}
}

func (c *checker) checkDisk() {
	const remedy = "free some space; a terminal whose disk is full cannot sell"
	freeBytes, err := getFreeBytes(c.dataDir)
	if err != nil {
		c.addWarning("disk", fmt.Sprintf("free space is unknown (%v)", err), "look at it with the system's tools")
		return
	}
	detail := humanize.IBytes(freeBytes) + " free"
	switch {
	case freeBytes < freeBytesErrorThreshold:
		c.addError("disk", detail, remedy)
	case freeBytes < freeBytesWarningThreshold:
		c.addWarning("disk", detail, remedy)
	default:
		c.addOK("disk", detail)
	}
}
