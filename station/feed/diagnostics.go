package feed

import (
	"strings"

	"wicket/station"
	"wicket/station/i18n"
)

const (
	// maxErrors is the number of errors after which parsing stops.
	maxErrors = 20
	// maxArgumentLength limits each string argument of a message, in runes.
	maxArgumentLength = 400
)

// sourcePosition is a location in the input.
type sourcePosition struct {
	file   string
	row    int    // from 1, or 0 for the entire file
	column string // the heading or the letters, or empty for the entire row
}

func (p sourcePosition) withColumn(column string) sourcePosition {
	p.column = column
	return p
}

// diagnostics collects errors, which reject the file, and warnings, which do not.
//
// The translation test finds the formats of messages by the method names fail, failOnce, warn and warnEach.
type diagnostics struct {
	language        i18n.Language
	errorMessages   []string
	warnings        []*warningGroup // in order of first occurrence
	warningsByKey   map[warningKey]*warningGroup
	reportedFormats map[string]bool // the formats that failOnce has recorded
}

// warningKey identifies the warnings that are reported as one.
type warningKey struct {
	position sourcePosition
	format   string
}

// warningGroup summarizes the warnings that have the same warningKey.
type warningGroup struct {
	firstMessage string
	repeatCount  int // excludes the first warning
}

func (d *diagnostics) errorCount() int { return len(d.errorMessages) }

func (d *diagnostics) hasErrors() bool { return d.errorCount() > 0 }

func (d *diagnostics) hasMaxErrors() bool { return d.errorCount() >= maxErrors }

// fail records an error at position, unless there are maxErrors already.
func (d *diagnostics) fail(position sourcePosition, format string, args ...any) {
	if !d.hasMaxErrors() {
		d.errorMessages = append(d.errorMessages, d.formatMessage(position, format, args...))
	}
}

// failOnce records only the first error with format. It is for errors that one remedy fixes in every row.
func (d *diagnostics) failOnce(position sourcePosition, format string, args ...any) {
	if d.reportedFormats[format] {
		return
	}
	if d.reportedFormats == nil {
		d.reportedFormats = map[string]bool{}
	}
	d.reportedFormats[format] = true
	d.fail(position, format, args...)
}

// warn records a warning at position. Later warnings with the same file and format are only counted.
func (d *diagnostics) warn(position sourcePosition, format string, args ...any) {
	d.addWarning(warningKey{position: sourcePosition{file: position.file}, format: format}, position, args)
}

// warnEach is warn for a warning that has its own line at each position, while there are fewer than maxErrors lines.
func (d *diagnostics) warnEach(position sourcePosition, format string, args ...any) {
	key := warningKey{position: position, format: format}
	if len(d.warnings) >= maxErrors {
		key.position = sourcePosition{file: position.file}
	}
	d.addWarning(key, position, args)
}

func (d *diagnostics) addWarning(key warningKey, position sourcePosition, args []any) {
	if group := d.warningsByKey[key]; group != nil {
		group.repeatCount++
		return
	}
	if d.warningsByKey == nil {
		d.warningsByKey = map[warningKey]*warningGroup{}
	}
	group := &warningGroup{firstMessage: d.formatMessage(position, key.format, args...)}
	d.warningsByKey[key] = group
	d.warnings = append(d.warnings, group)
}

func (d *diagnostics) formatPosition(position sourcePosition) string {
	prefix := position.file
	if position.row > 0 {
		prefix += d.language.T(", row %d", position.row)
	}
	if position.column != "" {
		prefix += d.language.T(", column %s", position.column)
	}
	return prefix
}

// formatMessage translates a message and prefixes it with position. The result has no control characters.
func (d *diagnostics) formatMessage(position sourcePosition, format string, args ...any) string {
	for index, arg := range args {
		if text, ok := arg.(string); ok {
			args[index] = truncateText(text, maxArgumentLength)
		}
	}
	return station.ReplaceControls(d.formatPosition(position) + ": " + d.language.T(format, args...))
}

func (d *diagnostics) formatErrors() string {
	text := strings.Join(d.errorMessages, "\n  ")
	if d.hasMaxErrors() {
		text += "\n  " + d.language.T("There may be more. Correct these and import it again.")
	}
	return text
}

// formatWarnings returns one line for each warningGroup.
func (d *diagnostics) formatWarnings() []string {
	var lines []string
	for _, group := range d.warnings {
		line := group.firstMessage
		if group.repeatCount > 0 {
			line = d.language.T("%s (and %d more like it)", group.firstMessage, group.repeatCount)
		}
		lines = append(lines, line)
	}
	return lines
}
