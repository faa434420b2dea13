package httpapi_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/httpapi"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
)

func TestServe_GracefulShutdownOverTLS(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	tlsFixture := httptest.NewTLSServer(nil) // It supplies only a certificate, and a client that trusts it.
	defer tlsFixture.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	serveCtx, stopServing := context.WithCancel(t.Context())
	defer stopServing()
	serveErrors := make(chan error, 1)
	go func() {
		options := httpapi.Options{Sales: client.node.Service}
		serveErrors <- httpapi.Serve(serveCtx, listener, &tlsFixture.TLS.Certificates[0], options)
	}()

	// The server sends 100 Continue when the handler reads the body. The body follows once the listener is closed.
	bodyReader, bodyWriter := io.Pipe()
	saleBody := newRideBody(client.cluster.FindRide("A", "B", tomorrow), cardSaleFields)
	traceCtx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		stopServing()
		go func() {
			waitUntilNotListening(address)
			_, err := io.WriteString(bodyWriter, saleBody)
			bodyWriter.CloseWithError(err)
		}()
	}})
	request, err := http.NewRequestWithContext(traceCtx, http.MethodPost, "https://"+address+"/v1/orders", bodyReader)
	require.NoError(t, err)
	request.Header = client.newHeader(newKey())
	request.Header.Set("Expect", "100-continue")
	actual, err := tlsFixture.Client().Do(request)
	require.NoError(t, err)
	defer actual.Body.Close()

	require.NoError(t, <-serveErrors)
	require.Equal(t, http.StatusCreated, actual.StatusCode)
	require.Len(t, client.cluster.ListTickets(), 1)
}

func waitUntilNotListening(address string) {
	for {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		_ = conn.Close()
	}
}

// BenchmarkSale sells through the service, and then through the API's handler. The difference is the API's overhead.
func BenchmarkSale(b *testing.B) {
	unreservedTimetable := sample.NewLineTimetable(wickettest.Stops, 48, 0, 4500)
	client := startKioskCluster(b, wickettest.Options{Timetable: unreservedTimetable})
	ride := client.cluster.FindRide("A", "C", tomorrow)
	var lastKey atomic.Int64
	runBenchmark := func(name string, sell func(key string) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(100)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					assert.NoError(b, sell(fmt.Sprint(lastKey.Add(1))))
				}
			})
		})
	}

	runBenchmark("service", func(key string) error {
		request := wickettest.NewSaleRequest(ride, 1)
		request.Key = station.IdempotencyKey(key)
		_, err := client.node.Sell(b.Context(), request)
		return err
	})

	handler := httpapi.NewHandler(httpapi.Options{Sales: client.node.Service})
	saleBody := newRideBody(ride, cardSaleFields)
	requestTemplate := httptest.NewRequest(http.MethodPost, "/v1/orders", nil)
	runBenchmark("api", func(key string) error {
		request := *requestTemplate
		request.Header = client.newHeader(key)
		request.Body = io.NopCloser(strings.NewReader(saleBody))
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, &request)
		if recorder.Code != http.StatusCreated {
			return fmt.Errorf("unexpected status %d: %s", recorder.Code, recorder.Body)
		}
		return nil
	})
}
