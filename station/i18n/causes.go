package i18n

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wicket/station"
)

// systemCauses pairs each common text of the operating system or of a server with a key that translates it.
var systemCauses = []struct{ substring, key string }{
	{"no such file or directory", Key("the file does not exist")},
	{"The system cannot find the", Key("the file does not exist")},
	{"permission denied", Key("this user may not access it")},
	{"Access is denied", Key("this user may not access it")},
	{"no space left on device", Key("no space is left on the disk")},
	{"connection refused", Key("the connection was refused")},
	{"actively refused", Key("the connection was refused")},
	{"no such host", Key("the host's name is unknown")},
	{"no route to host", Key("the network cannot reach it")},
	{"network is unreachable", Key("the network cannot reach it")},
	{"i/o timeout", Key("it did not respond in time")},
	{"context deadline exceeded", Key("it did not respond in time")},
	{"Access denied for user", Key("the user or the password is wrong")},
	{"WRONGPASS", Key("the user or the password is wrong")},
	{"NOAUTH", Key("the user or the password is wrong")},
	{"Unknown database", Key("the database does not exist")},
}

// causeSubjectPattern captures the address or the path in an error of the packages net and os.
var causeSubjectPattern = regexp.MustCompile(`\b(?:dial tcp|open|mkdir) (.+?): `)

// translateCause returns the translation of cause, with its address or path, if it is one of systemCauses.
func (l Language) translateCause(cause string) (translated string, isKnown bool) {
	if l != Chinese {
		return "", false
	}
	for _, known := range systemCauses {
		if !strings.Contains(cause, known.substring) {
			continue
		}
		if subject := causeSubjectPattern.FindStringSubmatch(cause); subject != nil {
			return subject[1] + " " + l.Translate(known.key), true
		}
		return l.Translate(known.key), true
	}
	return "", false
}

// translateCauses returns the arguments of an error, with each one that is a known cause translated.
func (l Language) translateCauses(args []any) []any {
	translated := slices.Clone(args)
	for i, arg := range args {
		if err, isError := arg.(error); isError && station.GetErrorCode(err) != station.CodeInternal {
			continue // T translates it as a whole.
		}
		if text, isKnown := l.translateCause(fmt.Sprint(arg)); isKnown {
			translated[i] = text
		}
	}
	return translated
}
