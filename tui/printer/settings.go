package printer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"wicket/station"
	"wicket/station/i18n"
)

// Kind is the type of a printer's connection.
type Kind string

// The kinds of printer.
const (
	KindNone   Kind = "none"   // documents are only shown on the screen
	KindTCP    Kind = "tcp"    // ESC/POS at host:port
	KindDevice Kind = "device" // ESC/POS at a device file
	KindQueue  Kind = "queue"  // text through the system's lp command
	KindFile   Kind = "file"   // text appended to a file
)

const (
	settingsFileName    = "printer.json"
	defaultTCPPort      = "9100"
	defaultPaperWidthMM = 80

	minColumnCount = 24
	maxColumnCount = 64
)

// paperSize is what a printer of one paper width usually prints on a line.
type paperSize struct{ columnCount, printableWidthMM int }

var paperSizesByWidthMM = map[int]paperSize{58: {32, 48}, 80: {48, 72}}

// Settings describes a terminal's printer. It is stored in the data directory.
type Settings struct {
	Kind         Kind          `json:"kind"`
	Target       string        `json:"target,omitempty"` // an address, a path or a queue's name
	PaperWidthMM int           `json:"paper_mm"`
	Charset      Charset       `json:"charset"`
	HasDrawer    bool          `json:"drawer"`
	Language     i18n.Language `json:"language,omitempty"` // of documents; empty means the program's language

	Columns    int  `json:"columns,omitempty"`   // zero means the usual count for the paper
	IsTextOnly bool `json:"text_only,omitempty"` // the printer cannot print images
}

// DefaultSettings returns the settings of a terminal that has no printer.
func DefaultSettings() Settings {
	return Settings{Kind: KindNone, PaperWidthMM: defaultPaperWidthMM, Charset: CharsetGBK}
}

// ColumnCount returns how many half-width characters fit on a line.
func (s Settings) ColumnCount() int {
	return cmp.Or(s.Columns, paperSizesByWidthMM[s.PaperWidthMM].columnCount)
}

// IsESCPOS reports whether the printer gets ESC/POS commands, and not plain text.
func (s Settings) IsESCPOS() bool { return s.Kind == KindTCP || s.Kind == KindDevice }

// HasSettings reports whether a printer, or none, has been chosen for dataDir.
func HasSettings(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, settingsFileName))
	return err == nil
}

// LoadSettings reads the settings in dataDir. It returns DefaultSettings if the file is missing or invalid;
// only the second case is an error.
func LoadSettings(dataDir string) (Settings, error) {
	path := filepath.Join(dataDir, settingsFileName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return DefaultSettings(), nil
	}
	if err != nil {
		return DefaultSettings(), newUnreadableSettingsError(path, err)
	}
	settings := DefaultSettings()
	if err := json.Unmarshal(data, &settings); err != nil {
		return DefaultSettings(), newUnreadableSettingsError(path, err)
	}
	if err := settings.Normalize(); err != nil {
		return DefaultSettings(), newUnreadableSettingsError(path, err)
	}
	return settings, nil
}

func newUnreadableSettingsError(path string, cause error) error {
	return station.Errorf(station.CodeInvalid,
		"%s cannot be read (%v); set the printer again with `wicket printer set`", path, cause)
}

// Save validates and normalizes s, and atomically replaces the settings in dataDir.
// A running terminal uses them from its next job.
func (s *Settings) Save(dataDir string) error {
	if err := s.Normalize(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return fmt.Errorf("encode printer settings: %w", err)
	}
	err = atomicwriter.WriteFile(filepath.Join(dataDir, settingsFileName), append(data, '\n'), 0o600)
	return station.WrapError("save printer settings", err)
}

// Normalize checks s, and adds the default port to an address or makes a path absolute.
func (s *Settings) Normalize() error {
	if err := s.validate(); err != nil {
		return err
	}
	switch s.Kind {
	case KindTCP:
		if _, _, err := net.SplitHostPort(s.Target); err != nil {
			s.Target = net.JoinHostPort(s.Target, defaultTCPPort)
		}
	case KindDevice, KindFile:
		path, err := filepath.Abs(s.Target)
		if err != nil {
			return fmt.Errorf("resolve the printer's path: %w", err)
		}
		s.Target = path
	case KindNone, KindQueue:
	}
	return nil
}

func (s Settings) validate() error {
	switch {
	case !slices.Contains([]Kind{KindNone, KindTCP, KindDevice, KindQueue, KindFile}, s.Kind):
		return station.Errorf(station.CodeInvalid,
			"%q is not a kind of printer; use tcp, device, queue, file or none", string(s.Kind))
	case paperSizesByWidthMM[s.PaperWidthMM] == paperSize{}:
		return station.Errorf(station.CodeInvalid, "paper is 58 or 80 mm wide, not %d", s.PaperWidthMM)
	case s.ColumnCount() < minColumnCount || s.ColumnCount() > maxColumnCount:
		return station.Errorf(station.CodeInvalid,
			"a line has from %d to %d columns, not %d; the test page shows the printer's",
			minColumnCount, maxColumnCount, s.Columns)
	case !slices.Contains(ListCharsets(), string(s.Charset)):
		return station.Errorf(
			station.CodeInvalid,
			"%q is not a printer's character set; use one of: %s",
			string(s.Charset),
			strings.Join(ListCharsets(), ", "),
		)
	case s.Target == "" && s.Kind != KindNone && s.Kind != KindQueue:
		return station.Errorf(station.CodeInvalid,
			"a %s printer needs its address or path; add it after the kind", string(s.Kind))
	}
	return nil
}
