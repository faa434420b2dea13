//go:build unix

package doctor

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// The permission bits of a file's group, and of all other users.
const (
	groupPermissions = 0o070
	otherPermissions = 0o007
)

func getFreeBytes(dir string) (uint64, error) {
	var stats syscall.Statfs_t
	if err := syscall.Statfs(dir, &stats); err != nil {
		return 0, err
	}
	return stats.Bavail * uint64(stats.Bsize), nil
}

// checkPermissions checks that the data directory and dataFiles have one owner, and that no other user can access
// them. A password file may have another owner, and may be shared with a group.
func (c *checker) checkPermissions(dataFiles []string) {
	var accessiblePaths, otherOwnerPaths []string
	var ownerID uint32
	for _, path := range append([]string{c.dataDir}, dataFiles...) {
		info, err := os.Stat(path)
		if err != nil {
			continue // SQLite may have deleted its -wal or -shm file since the directory was read.
		}
		userID := info.Sys().(*syscall.Stat_t).Uid
		if path == c.dataDir {
			ownerID = userID
		}
		if info.Mode()&(groupPermissions|otherPermissions) != 0 {
			accessiblePaths = append(accessiblePaths, path)
		}
		if userID != ownerID {
			otherOwnerPaths = append(otherOwnerPaths, path)
		}
	}
	for _, path := range []string{c.settings.MySQLPasswordFile, c.settings.RedisPasswordFile} {
		// Stat fails if path is empty or the file is missing. The server checks report a missing file.
		if info, err := os.Stat(path); err == nil && info.Mode()&otherPermissions != 0 {
			accessiblePaths = append(accessiblePaths, path)
		}
	}

	if len(accessiblePaths) > 0 {
		c.addError("files", "other users can get at "+strings.Join(accessiblePaths, ", "), "run `chmod go-rwx` on each")
	}
	if len(otherOwnerPaths) > 0 {
		c.addError("files", "another user owns "+strings.Join(otherOwnerPaths, ", "),
			fmt.Sprintf("run `chown %d` on each, and run Wicket only as the data directory's owner", ownerID))
	}
	if len(accessiblePaths) == 0 && len(otherOwnerPaths) == 0 {
		c.addOK("files", "private to their user")
	}
}
