// Package httpapi is the HTTP API for kiosks and online sellers. The commands print the same JSON types.
//
// The OpenAPI document is generated from the Go types. Renaming the type of a request or response body, even an
// unexported one, renames its schema and so changes generated clients.
package httpapi

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"wicket/station"
	"wicket/station/pos"
	"wicket/tui/printer"
)

// fallbackPattern matches every request that no other pattern does.
const fallbackPattern = "/"

// Options are the dependencies of the API.
type Options struct {
	Sales   *pos.Service
	Printer *printer.Spooler // optional
}

// server implements the API's operations.
type server struct {
	sales   *pos.Service
	spooler *printer.Spooler
	api     huma.API
	mux     *http.ServeMux
	metrics *metrics

	requestLimiter   *concurrencyLimiter
	largeBodyLimiter *concurrencyLimiter
}

// NewHandler returns the API's handler.
func NewHandler(options Options) http.Handler {
	s := &server{
		sales:            options.Sales,
		spooler:          options.Printer,
		mux:              http.NewServeMux(),
		metrics:          newMetrics(options.Sales),
		requestLimiter:   newRequestLimiter(),
		largeBodyLimiter: newLargeBodyLimiter(),
	}
	s.api = humago.New(s.mux, huma.Config{
		OpenAPI:       newOpenAPI(),
		OpenAPIPath:   "/openapi",
		Formats:       map[string]huma.Format{jsonContentType: jsonFormat, "json": jsonFormat},
		Transformers:  []huma.Transformer{s.metrics.observeResponse},
		DefaultFormat: jsonContentType,
	})
	s.registerQueryOperations()
	s.registerSaleOperations()
	s.registerPriceOperations()
	s.registerOrderOperations()
	s.registerAfterSaleOperations()
	s.mux.HandleFunc("GET /healthz", s.serveHealth)
	s.mux.Handle("GET /metrics", s.metrics.handler)
	s.mux.HandleFunc(fallbackPattern, s.serveUnmatched)
	return s
}

// newOpenAPI returns the document to which huma adds each registered operation.
func newOpenAPI() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Wicket", Version: "1", Description: "Bus tickets for kiosks and online sellers."},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas: huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "From `wicket token add`."},
			},
		},
	}
}

// serveHealth tells a load balancer whether this terminal can sell.
func (s *server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if err := s.sales.CheckHealth(); err != nil {
		NewProblem(err).write(w)
		return
	}
	w.Header().Set("Content-Type", jsonContentType)
	writeJSON(w, map[string]any{"ok": true, "mode": s.sales.Mode()})
}

// serveUnmatched responds with 405 if another method has an operation on the request's path, and otherwise with 404.
func (s *server) serveUnmatched(w http.ResponseWriter, r *http.Request) {
	var allowedMethods []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != fallbackPattern {
			allowedMethods = append(allowedMethods, method)
		}
	}
	if len(allowedMethods) == 0 {
		newProblem(station.CodeNotFound, "there is no such call; /openapi.json lists them").write(w)
		return
	}
	w.Header().Set("Allow", strings.Join(allowedMethods, ", "))
	newProblem(codeMethodNotAllowed, "use "+strings.Join(allowedMethods, " or ")+" on this path").write(w)
}

// newPresenter returns a Presenter for the current catalog. It leaves ticket codes out if caller is a carrier.
func (s *server) newPresenter(caller principal) Presenter {
	return Presenter{Catalog: s.sales.Catalog(), omitsTicketCodes: caller.isCarrier()}
}

func (s *server) currency() station.Currency { return s.sales.Catalog().Group.Currency }
