package httpapi

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"wicket/station"
	"wicket/tui/printer"
)

// The error codes that only the HTTP API returns.
const (
	codeMethodNotAllowed station.ErrorCode = "method_not_allowed"
	codeRequestTimeout   station.ErrorCode = "request_timeout"
	codeTooLarge         station.ErrorCode = "too_large"
)

// statusByCode maps each error code to its HTTP status.
var statusByCode = map[station.ErrorCode]int{
	station.CodeUnauthorized:       http.StatusUnauthorized,
	station.CodeForbidden:          http.StatusForbidden,
	station.CodeNeedsApproval:      http.StatusForbidden,
	station.CodeNotFound:           http.StatusNotFound,
	codeMethodNotAllowed:           http.StatusMethodNotAllowed,
	codeRequestTimeout:             http.StatusRequestTimeout,
	station.CodeSoldOut:            http.StatusConflict,
	station.CodeSeatTaken:          http.StatusConflict,
	station.CodeSeatsUnreachable:   http.StatusConflict,
	station.CodeSalesClosed:        http.StatusConflict,
	station.CodeNoFare:             http.StatusConflict,
	station.CodeDuplicatePassenger: http.StatusConflict,
	station.CodeAlreadyRefunded:    http.StatusConflict,
	station.CodeAlreadyBoarded:     http.StatusConflict,
	station.CodeAlreadyCollected:   http.StatusConflict,
	station.CodeWrongState:         http.StatusConflict,
	station.CodeTooLate:            http.StatusConflict,
	station.CodeKeyCancelled:       http.StatusConflict,
	codeTooLarge:                   http.StatusRequestEntityTooLarge,
	station.CodeInvalid:            http.StatusUnprocessableEntity,
	station.CodeKeyReused:          http.StatusUnprocessableEntity,
	station.CodeRateLimited:        http.StatusTooManyRequests,
	station.CodeInternal:           http.StatusInternalServerError,
	printer.CodeMaybePrinted:       http.StatusBadGateway,
	printer.CodeNotPrinted:         http.StatusServiceUnavailable,
	station.CodeNoNumbers:          http.StatusServiceUnavailable,
	station.CodeNoCodes:            http.StatusServiceUnavailable,
	station.CodeNeedsLedger:        http.StatusServiceUnavailable,
	station.CodeInDoubt:            http.StatusServiceUnavailable,
	station.CodeBusy:               http.StatusServiceUnavailable,
	station.CodeDiskFailed:         http.StatusServiceUnavailable,
	station.CodeHalted:             http.StatusServiceUnavailable,
}

// retrySecondsByCode has the Retry-After header of each transient error.
var retrySecondsByCode = map[station.ErrorCode]string{
	station.CodeBusy:        "1",
	station.CodeInDoubt:     "1",
	station.CodeNeedsLedger: "5",
	station.CodeRateLimited: "3",
}

const problemContentType = "application/problem+json"

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string            `json:"type"`
	Title  string            `json:"title"`
	Status int               `json:"status"`
	Detail string            `json:"detail" doc:"The cause and the remedy, for people"`
	Code   station.ErrorCode `json:"code" doc:"Stable, for programs"`
}

// NewProblem returns the problem document of err.
func NewProblem(err error) *Problem {
	err = station.ToUserError(err)
	return newProblem(station.GetErrorCode(err), err.Error())
}

func newProblem(code station.ErrorCode, detail string) *Problem {
	status := cmp.Or(statusByCode[code], http.StatusInternalServerError)
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: code}
}

// Error returns the problem's detail.
func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return problemContentType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	headers := http.Header{}
	if seconds, isTransient := retrySecondsByCode[p.Code]; isTransient {
		headers.Set("Retry-After", seconds)
	}
	if p.Code == station.CodeUnauthorized {
		headers.Set("WWW-Authenticate", "Bearer")
	}
	return headers
}

// write sends the problem as the response to a request that huma does not handle.
func (p *Problem) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", problemContentType)
	w.WriteHeader(p.Status)
	writeJSON(w, p)
}

func init() { huma.NewError = newHumaProblem }

// newHumaProblem returns the Problem of a request that huma itself rejects. It never echoes a request's value.
func newHumaProblem(status int, message string, causes ...error) huma.StatusError {
	var details []string
	for _, cause := range causes {
		if station.GetErrorCode(cause) == station.CodeBusy { // from limitedBody
			return NewProblem(cause)
		}
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, detail.Location+": "+detail.Message)
		}
	}
	code := station.CodeInvalid
	switch status {
	case http.StatusRequestTimeout:
		code = codeRequestTimeout
	case http.StatusRequestEntityTooLarge:
		code = codeTooLarge
	}
	return newProblem(code, cmp.Or(strings.Join(details, "; "), message))
}
