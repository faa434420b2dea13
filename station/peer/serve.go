package peer

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"wicket/station"
)

const (
	// serveTimeout limits the reading of a request, and the writing of its response.
	serveTimeout = 30 * time.Second
	idleTimeout  = 10 * time.Minute
)

// Handle makes handler serve route. Call it before Serve.
func (n *Network) Handle[Request, Response any](route Route[Request, Response], handler Handler[Request, Response]) {
	n.routes.HandleFunc("POST /"+string(route), func(writer http.ResponseWriter, httpRequest *http.Request) {
		// The handshake checked this too, but a terminal can be retired while its connection is open.
		caller, isActive := n.identifyTerminal(httpRequest.TLS)
		if !isActive {
			http.Error(writer, errUnknownKey.Error(), http.StatusForbidden)
			return
		}
		var request Request
		body := http.MaxBytesReader(writer, httpRequest.Body, maxMessageBytes)
		if err := json.NewDecoder(body).Decode(&request); err != nil {
			http.Error(writer, err.Error(), http.StatusBadRequest)
			return
		}
		response, err := handler(httpRequest.Context(), caller, request)
		if err != nil {
			http.Error(writer, err.Error(), http.StatusConflict)
			return
		}
		_ = json.NewEncoder(writer).Encode(response) // On failure the caller gets ErrUnreachable.
	})
}

// Serve serves calls on listener, announces address to the other terminals, and probes them in the background.
// getStatus returns what they are told of this one. stop waits for the handlers that are running.
func (n *Network) Serve(listener net.Listener, address string, getStatus func() Status) (stop func()) {
	monitor := newMonitor(n, address, getStatus)
	server := &http.Server{
		Handler:           n.routes,
		ReadHeaderTimeout: handshakeTimeout,
		ReadTimeout:       serveTimeout,
		WriteTimeout:      serveTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(n.config.Log.Handler(), slog.LevelDebug),
	}
	ctx, cancel := context.WithCancel(context.Background())
	var jobs sync.WaitGroup
	jobs.Go(func() { monitor.run(ctx) })
	jobs.Go(func() {
		acceptAny := func(station.TerminalID) bool { return true }
		err := server.Serve(tls.NewListener(listener, n.newTLSConfig(acceptAny)))
		if !errors.Is(err, http.ErrServerClosed) {
			n.config.Log.Error("serving other terminals", "cause", err)
		}
	})
	return func() {
		cancel()
		monitor.announceStop()
		shutdownCtx, cancelShutdown := context.WithTimeout(context.Background(), CallTimeout)
		defer cancelShutdown()
		if server.Shutdown(shutdownCtx) != nil {
			_ = server.Close() // A connection without a request is the usual cause, and closing it loses nothing.
		}
		jobs.Wait()
	}
}
