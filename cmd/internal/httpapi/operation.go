package httpapi

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"wicket/station"
)

// operation describes one operation of the API.
type operation struct {
	id      string
	pattern string // "METHOD /path"
	summary string
	status  int // on success; 200 if zero

	// targetParameter names the path parameter that the input's TargetPath reads, which has no struct tag for huma.
	targetParameter string
	// allowsCarriers admits a carrier's token as well as a seller's.
	allowsCarriers bool
}

// handlerFunc implements an operation.
type handlerFunc[Input, Output any] = func(ctx context.Context, caller principal, input *Input) (Output, error)

// response is the output type in which huma looks for a response body.
type response[Body any] struct{ Body Body }

// IdempotencyHeader is the header that makes a request safe to retry.
type IdempotencyHeader struct {
	Key station.IdempotencyKey `header:"Idempotency-Key" required:"true" doc:"Any 1 to 128 printable characters, compared exactly"`
}

// register adds an operation whose handler returns the response body.
func (s *server) register[Input, Body any](spec operation, handler handlerFunc[Input, Body]) {
	s.registerRaw(spec, func(ctx context.Context, caller principal, input *Input) (*response[Body], error) {
		body, err := handler(ctx, caller, input)
		return &response[Body]{Body: body}, err
	})
}

// registerRaw adds an operation whose handler returns huma's output struct. It rejects a carrier's token unless
// spec.allowsCarriers is set, and converts the handler's error to a Problem.
func (s *server) registerRaw[Input, Output any](spec operation, handler handlerFunc[Input, *Output]) {
	huma.Register(s.api, spec.toHuma(), func(ctx context.Context, input *Input) (*Output, error) {
		caller := ctx.Value(principalKey{}).(principal)
		if caller.isCarrier() && !spec.allowsCarriers {
			return nil, NewProblem(station.Errorf(station.CodeForbidden,
				"a carrier's token only reads; make a seller's with `wicket token add`"))
		}
		output, err := handler(ctx, caller, input)
		if err != nil {
			return nil, s.newRedactedProblem(ctx, spec, err)
		}
		return output, nil
	})
}

func (o operation) toHuma() huma.Operation {
	method, path, _ := strings.Cut(o.pattern, " ")
	converted := huma.Operation{
		OperationID:      o.id,
		Method:           method,
		Path:             path,
		Summary:          o.summary,
		DefaultStatus:    o.status,
		SkipValidateBody: true, // See decodeBody.
		MaxBodyBytes:     maxBodyBytes,
		BodyReadTimeout:  readTimeout,
	}
	if o.targetParameter != "" {
		converted.Parameters = []*huma.Param{
			{Name: o.targetParameter, In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}},
		}
	}
	return converted
}

// newRedactedProblem converts err to a Problem, and replaces a detail that may name a server or a file.
// It logs an internal error, unless the client has disconnected.
func (s *server) newRedactedProblem(ctx context.Context, spec operation, err error) *Problem {
	problem := NewProblem(err)
	switch problem.Code {
	case station.CodeInternal:
		if ctx.Err() == nil {
			s.sales.Log.Error("request failed", "operation", spec.pattern, "cause", err)
		}
		problem.Detail = "something unexpected failed, and the terminal's log says what; " +
			"send the same request and key again"
	case station.CodeNeedsLedger:
		problem.Detail = "this needs the ledger, which is not available; nothing changed. Try again when it is back"
	}
	return problem
}
