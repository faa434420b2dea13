package baseline

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"wicket/cmd/wicketlab/internal/harness"
)

// Token is the API token of the only seller.
const Token = "recipe"

// Handler serves POST /v1/orders with Wicket's request and response shapes.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/orders", func(w http.ResponseWriter, r *http.Request) {
		status, body := s.handleOrder(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // It fails only if the client has disconnected.
	})
	return mux
}

func (s *Server) handleOrder(r *http.Request) (status int, body any) {
	if r.Header.Get("Authorization") != "Bearer "+Token {
		return http.StatusUnauthorized, harness.APIError{Code: "unauthorized"}
	}
	var request harness.OrderRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return http.StatusBadRequest, harness.APIError{Code: "invalid", Detail: err.Error()}
	}
	order, err := s.Sell(context.WithoutCancel(r.Context()), r.Header.Get("Idempotency-Key"), request)
	if apiError, ok := errors.AsType[*harness.APIError](err); ok {
		return http.StatusConflict, apiError
	}
	if err != nil {
		return http.StatusInternalServerError, harness.APIError{Code: "internal", Detail: err.Error()}
	}
	return http.StatusCreated, order
}
