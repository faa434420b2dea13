package setup

import (
	"errors"
	"os"
	"path/filepath"

	"wicket/station"
	"wicket/station/feed"
	"wicket/tui/tabular"
)

const exampleFileName = "timetable.xlsx"

// errExampleRequested ends the page of the timetable, so that it can be shown again with the example's path.
var errExampleRequested = errors.New("an example timetable was requested")

// writeExample writes an example timetable to the working directory, and returns its path.
// It keeps an existing file, which the user may have begun to fill in.
func (w Wizard) writeExample() (path string, err error) {
	path, err = filepath.Abs(exampleFileName)
	if err != nil {
		return "", station.WrapError("find the working directory", err)
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	template, err := feed.NewTemplate()
	if err != nil {
		return "", err
	}
	template.Language = w.Language
	// A timetable has no personal data, so only the umask limits who may read it.
	if err := tabular.CreateFileWithMode(path, 0o666, template.WriteWorkbook); err != nil {
		return "", err
	}
	return path, nil
}
