package station

import (
	"errors"
	"reflect"
	"slices"
)

// maxValueLength is the most characters of one value in an error message. It fits a file path or a driver's error.
const maxValueLength = 300

// TruncateValue shortens text to maxValueLength characters and an ellipsis, for use in an error message.
func TruncateValue(text string) string {
	count := 0
	for offset := range text {
		if count == maxValueLength {
			return text[:offset] + "…"
		}
		count++
	}
	return text
}

// truncateArgs applies TruncateValue to strings and foreign errors. An argument that fits keeps its type.
func truncateArgs(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		text := getArgText(arg)
		if truncated := TruncateValue(text); truncated != text {
			args[i] = truncated
		}
	}
	return args
}

// getArgText returns the text of an argument whose length is unbounded, or "" for any other.
func getArgText(arg any) string {
	if err, isError := arg.(error); isError {
		if _, isTruncated := errors.AsType[*Error](err); !isTruncated {
			return err.Error()
		}
	} else if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}
