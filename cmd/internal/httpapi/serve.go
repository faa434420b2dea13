package httpapi

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"wicket/station"
)

const (
	readTimeout = 10 * time.Second
	// writeTimeout exceeds the duration of a sale on a slow ledger, and of a print job at the end of a queue.
	writeTimeout    = time.Minute
	shutdownTimeout = writeTimeout
	idleTimeout     = 2 * time.Minute
	maxHeaderBytes  = 32 << 10
)

// Serve serves the API on listener until ctx is done, and then waits for the requests in flight.
// It uses TLS if certificate is not nil.
func Serve(ctx context.Context, listener net.Listener, certificate *tls.Certificate, options Options) error {
	httpServer := &http.Server{
		Handler:        NewHandler(options),
		ErrorLog:       slog.NewLogLogger(options.Sales.Log.Handler(), slog.LevelWarn),
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
	}
	if certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}})
	}
	serveErrors := make(chan error, 1)
	go func() { serveErrors <- httpServer.Serve(listener) }()
	select {
	case err := <-serveErrors:
		return fmt.Errorf("serve the API: %w", err)
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return station.WrapError("shut down the API", httpServer.Shutdown(shutdownCtx))
}
