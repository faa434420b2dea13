package station

import (
	"path"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// zoneAreas are the directories of the time zone database that have cities.
var zoneAreas = []string{
	"Europe", "Asia", "America", "Africa", "Australia", "Pacific", "Atlantic", "Indian", "America/Argentina",
}

// CheckTimezone returns an error unless name is in the time zone database. For a city, the error names its zone.
func CheckTimezone(name string) error {
	if _, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		return nil
	}
	words := strings.Fields(strings.ReplaceAll(path.Base(name), "_", " "))
	city := strings.ReplaceAll(cases.Title(language.Und).String(strings.Join(words, " ")), " ", "_")
	for _, area := range zoneAreas {
		if _, err := time.LoadLocation(area + "/" + city); err == nil {
			return Errorf(CodeInvalid, "%q is not a time zone; did you mean %s?", name, area+"/"+city)
		}
	}
	return Errorf(CodeInvalid, "%q is not a time zone; use a name such as Asia/Shanghai", name)
}
