package catalog

import (
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// applySources decodes the sources in records, and merges them with the unchanged ones into c.Timetable.
func (c *Catalog) applySources(records []station.Record) error {
	if len(records) == 0 && c.Timetable != nil {
		return nil
	}
	for _, record := range records {
		source, err := timetable.DecodeSource(record.Body, c.Zone)
		if err != nil {
			return err
		}
		c.Sources = c.Sources.With(source)
	}
	merged, err := timetable.Merge(c.Sources, c.Zone)
	if err != nil {
		return err
	}
	c.Timetable = merged
	return nil
}

// FindSource returns the source of the timetable called name, which may have been removed.
func (c *Catalog) FindSource(name string) (*timetable.Source, error) {
	if source, found := c.Sources[timetable.SourceRecordID(name)]; found {
		return source, nil
	}
	return nil, c.newUnknownSourceError(name)
}

// FindActiveSource is FindSource for a source that has a timetable. An empty name selects the only such
// source, or else the default one.
func (c *Catalog) FindActiveSource(name string) (*timetable.Source, error) {
	if name == "" {
		if active := c.Sources.ListActive(); len(active) == 1 {
			return active[0], nil
		}
		name = timetable.DefaultSourceName
	}
	if source := c.Sources.Get(name); !source.IsEmpty() {
		return source, nil
	}
	return nil, c.newUnknownSourceError(name)
}

func (c *Catalog) newUnknownSourceError(name string) error {
	var names []string
	for _, source := range c.Sources.ListActive() {
		names = append(names, source.Name)
	}
	if len(names) == 0 {
		return station.Errorf(station.CodeNotFound, "there is no timetable yet; run `wicket import` first")
	}
	return station.Errorf(station.CodeNotFound,
		"the timetable has no source %q; name one of these: %s", name, strings.Join(names, ", "))
}
