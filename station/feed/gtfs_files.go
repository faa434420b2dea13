package feed

import (
	"io/fs"
	"path"
	"strings"
)

const (
	// maxDirectoryDepth is the number of subdirectory levels that are searched for a feed.
	maxDirectoryDepth = 3
	// macOSMetadataDirectory is added to zip files by macOS.
	macOSMetadataDirectory = "__MACOSX"
)

// findFeedFiles searches files breadth first for a directory that has stop_times.txt, and returns the paths of its
// files by lower-case name. Unless the first level with such a directory has exactly one, it records an error.
func (p *parser) findFeedFiles(feedName string, files fs.FS) (filePaths map[string]string, found bool) {
	position := sourcePosition{file: feedName}
	directories := []string{"."}
	for depth := 0; len(directories) > 0 && depth <= maxDirectoryDepth; depth++ {
		var nextDirectories []string
		var feeds []map[string]string
		for _, directory := range directories {
			paths, subdirectories := listDirectory(files, directory)
			nextDirectories = append(nextDirectories, subdirectories...)
			if paths["stop_times.txt"] != "" {
				feeds = append(feeds, paths)
			}
		}
		if len(feeds) > 1 {
			p.fail(position, "it holds %d feeds in different directories; import the one that you sell", len(feeds))
			return nil, false
		}
		if len(feeds) == 1 {
			return feeds[0], true
		}
		directories = nextDirectories
	}
	p.fail(position,
		"it has no stop_times.txt, so it is not a GTFS feed; give a feed, a .csv file or an .xlsx workbook")
	return nil, false
}

// listDirectory returns the paths of the files in directory by lower-case name, and the paths of its subdirectories.
func listDirectory(files fs.FS, directory string) (filePaths map[string]string, subdirectories []string) {
	filePaths = map[string]string{}
	entries, _ := fs.ReadDir(files, directory) // An unreadable directory is treated as empty.
	for _, entry := range entries {
		entryPath := path.Join(directory, entry.Name())
		switch {
		case !entry.IsDir():
			filePaths[strings.ToLower(entry.Name())] = entryPath
		case entry.Name() != macOSMetadataDirectory:
			subdirectories = append(subdirectories, entryPath)
		}
	}
	return filePaths, subdirectories
}

func (g *gtfsParser) hasFile(fileName string) bool { return g.filePaths[fileName] != "" }

func (g *gtfsParser) checkRequiredFiles() {
	for _, fileName := range []string{"agency.txt", "stops.txt", "routes.txt", "trips.txt"} {
		if !g.hasFile(fileName) {
			g.fail(sourcePosition{file: fileName}, "the file is missing; every GTFS feed needs it")
		}
	}
	if !g.hasFile("calendar.txt") && !g.hasFile("calendar_dates.txt") {
		g.fail(sourcePosition{file: "calendar.txt"}, "the file is missing; a GTFS feed needs it, or calendar_dates.txt")
	}
}
