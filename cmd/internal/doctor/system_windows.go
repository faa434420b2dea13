package doctor

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func getFreeBytes(dir string) (uint64, error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var freeBytes uint64
	err = windows.GetDiskFreeSpaceEx(path, &freeBytes, nil, nil)
	return freeBytes, err
}

// checkPermissions checks only that the data directory is in the user's profile, because on Windows a file
// inherits the access control list of its directory.
func (c *checker) checkPermissions([]string) {
	homeDir, _ := os.UserHomeDir() // If either call fails, the result is the warning.
	dataDir, _ := filepath.Abs(c.dataDir)
	if relativePath, err := filepath.Rel(homeDir, dataDir); err == nil && filepath.IsLocal(relativePath) {
		c.addOK("files", "inside this user's profile")
		return
	}
	c.addWarning("files", "outside this user's profile, so others may be able to read them",
		"move the data directory into the profile, or restrict it with icacls")
}
