package httpapi

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"wicket/station"
)

// maxListLength bounds the memory of a decoded body, in which the 3 bytes of "{}," become a whole struct.
const maxListLength = 2 * station.MaxOrderTickets

const jsonContentType = "application/json"

var jsonFormat = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: decodeBody}

// decodeOptions accept what encoding/json v1 accepts, and report errors with the JSON pointer of the value.
var decodeOptions = json.JoinOptions(
	jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false), json.RejectUnknownMembers(true))

// decodeBody decodes body into target in one pass; huma's schema validation would take three. The services
// validate the values. An unknown field is an error, so that a misspelt "seats" does not sell an arbitrary seat.
func decodeBody(body []byte, target any) error {
	if err := checkListLengths(body); err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), decodeOptions)
	err := json.UnmarshalDecode(decoder, target)
	switch {
	case errors.Is(err, io.EOF): // The body has only white space.
		return nil
	case err != nil:
		return describeDecodeError(err)
	case len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return errors.New("there is more after the JSON; send one object")
	}
	return nil
}

// checkListLengths rejects a list of more than maxListLength items. It leaves syntax errors to the decoder.
func checkListLengths(body []byte) error {
	if bytes.Count(body, []byte(",")) < maxListLength {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), decodeOptions)
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '[' && length > maxListLength {
			field := formatFieldPath(decoder.StackPointer().Parent())
			return fmt.Errorf("%s has more than %d items; split the request", field, maxListLength)
		}
	}
}

// describeDecodeError rewrites an error of the decoder in terms of the request's fields.
func describeDecodeError(err error) error {
	const remedy = "send the JSON that /openapi.json describes"
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d (%w); %s", syntaxError.ByteOffset, syntaxError.Err, remedy)
	}
	semanticError, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	field := formatFieldPath(semanticError.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("unknown field %q; %s", field, remedy)
	}
	return fmt.Errorf("%s must be %s", field, jsonTypeNames[semanticError.GoType.Kind()])
}

// formatFieldPath formats the pointer /passengers/0/name as passengers[0].name.
func formatFieldPath(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "it"
	}
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return station.TruncateValue(strings.TrimPrefix(path.String(), "."))
}

// jsonTypeNames has the JSON type that a field of each Go kind expects, as error messages name it.
var jsonTypeNames = map[reflect.Kind]string{
	reflect.String: "a string",
	reflect.Int:    "a whole number",
	reflect.Bool:   "true or false",
	reflect.Slice:  "a list",
	reflect.Struct: "an object",
}

// writeJSON writes a response body that does not go through huma.
func writeJSON(w io.Writer, body any) {
	_ = jsonv1.NewEncoder(w).Encode(body) // An error means that the client has disconnected.
}
