package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"wicket/station"
)

// principal is the authenticated sender of a request.
type principal struct{ station.Token }

// principalKey is the context key of a request's principal.
type principalKey struct{}

func (p principal) actor() station.Actor { return station.Actor{Seller: p.Seller} }

// isCarrier reports whether the token is a carrier's, which may only read that carrier's orders.
func (p principal) isCarrier() bool { return p.Carrier != "" }

// ServeHTTP authenticates, limits and times every request under /v1, before it is routed or its body is read.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1" && !strings.HasPrefix(r.URL.Path, "/v1/") {
		s.mux.ServeHTTP(w, r)
		return
	}
	start := time.Now()
	token, err := s.sales.Authenticate(r.Context(), parseBearerToken(r))
	if err != nil {
		s.rejectRequest(w, err)
		return
	}
	if err := s.requestLimiter.acquire(token.Seller); err != nil {
		s.rejectRequest(w, err)
		return
	}
	defer s.requestLimiter.release(token.Seller)

	// Bodies are always JSON, whatever type a client declares: curl -d declares a form.
	delete(r.Header, "Content-Type")
	delete(r.Header, "Accept")
	r = r.WithContext(context.WithValue(r.Context(), principalKey{}, principal{token}))
	body := &limitedBody{ReadCloser: r.Body, limiter: s.largeBodyLimiter, seller: token.Seller}
	defer body.releaseSlot()
	r.Body = body
	s.mux.ServeHTTP(w, r)
	s.metrics.requestSeconds.WithLabelValues(r.Pattern).Observe(time.Since(start).Seconds())
}

// rejectRequest writes and counts the problem of a request that does not reach huma.
func (s *server) rejectRequest(w http.ResponseWriter, err error) {
	problem := NewProblem(err)
	s.metrics.countProblem(problem)
	problem.write(w)
}

// parseBearerToken returns the secret in the Authorization header, or "" if its scheme is not Bearer.
func parseBearerToken(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}
