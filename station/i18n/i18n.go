// Package i18n translates screens, reports and errors. The English format
// string is the key, and zh/*.json hold Simplified Chinese, a file for each area.
//
// A test finds every literal given to T, Translate, Key, tui.Bind and
// station.Errorf, and prints those that have no translation yet.
package i18n

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"wicket/station"
)

// Language is a language that Wicket supports. The zero value is English.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

//go:embed zh/*.json
var files embed.FS

var getChineseTexts = sync.OnceValue(func() map[string]string {
	texts := map[string]string{}
	names, _ := fs.Glob(files, "zh/*.json") // the pattern is well formed
	for _, name := range names {
		data, _ := files.ReadFile(name) // it was just listed
		if err := json.Unmarshal(data, &texts); err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
	}
	return texts
})

// Parse reads a language or a locale, such as zh or en_GB.UTF-8.
func Parse(name string) (Language, error) {
	tag := strings.ToLower(station.NormalizeWidth(name))
	if end := strings.IndexAny(tag, "_-.@"); end >= 0 {
		tag = tag[:end]
	}
	if language := Language(tag); language == English || language == Chinese {
		return language, nil
	}
	return English, station.Errorf(station.CodeInvalid, "%q is not a language that Wicket speaks; use en or zh", name)
}

// FromLocale returns the language that the environment asks for, or else English.
func FromLocale(getenv func(string) string) Language {
	language, _ := Parse(cmp.Or(getenv("WICKET_LANG"), getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG")))
	return language
}

// Key returns text as it is. It marks a literal that Translate will translate later.
func Key(text string) string { return text }

// Translate translates text that has no arguments.
func (l Language) Translate(text string) string {
	if l == Chinese {
		return cmp.Or(getChineseTexts()[text], text)
	}
	return text
}

// T translates format and fills it in. Arguments that are errors, ticket
// states, fare types or payment methods are translated too.
func (l Language) T(format string, args ...any) string {
	if false {
		_ = fmt.Sprintf(format, args...) // lets go vet check callers' formats
	}
	translated := make([]any, len(args))
	for i, arg := range args {
		switch value := arg.(type) {
		case error:
			translated[i] = l.TranslateError(value)
		case station.TicketState, station.FareType, station.PaymentMethod, station.OrderState:
			translated[i] = l.Translate(fmt.Sprint(value))
		default:
			translated[i] = arg
		}
	}
	return fmt.Sprintf(l.Translate(format), translated...)
}

// TranslateError translates the *station.Error in err, and leaves any other text as it is.
func (l Language) TranslateError(err error) string {
	userError, ok := errors.AsType[*station.Error](err)
	if !ok {
		return err.Error()
	}
	return strings.Replace(
		err.Error(),
		userError.Error(),
		l.T(userError.Format, l.translateCauses(userError.Args)...),
		1,
	)
}

// FormatErrorSentence is TranslateError for a screen. It begins with a capital,
// and says what to do even if err does not.
func (l Language) FormatErrorSentence(err error) string {
	err = station.ToUserError(err)
	if _, userError := errors.AsType[*station.Error](err); !userError {
		return l.T("Something went wrong (%v). Try again; if it goes on, run `wicket doctor`.", err)
	}
	return Capitalize(l.TranslateError(err))
}

// Capitalize begins text with a capital letter, unless its first word is a name such as a file's.
func Capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// FormatDate formats date in its short spoken form: Sat 2 Jan, or 1月2日 周六.
func (l Language) FormatDate(date station.Date) string {
	if l == Chinese {
		return fmt.Sprintf("%d月%d日 周%c", int(date/100%100), int(date%100), []rune("日一二三四五六")[date.Weekday()])
	}
	return date.At(0, time.UTC).Format("Mon 2 Jan")
}
