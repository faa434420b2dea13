package httpapi

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"wicket/station"
	"wicket/station/pos"
)

// The buckets of the latency histogram double from 1 ms to about 8 s.
const (
	firstBucketSeconds = 0.001
	bucketFactor       = 2
	bucketCount        = 14
)

// metrics are served without authentication, so they must contain no seller name and no amount.
type metrics struct {
	handler        http.Handler
	requestSeconds *prometheus.HistogramVec
	problemCount   *prometheus.CounterVec
}

func newMetrics(sales *pos.Service) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	registerStatusGauges(factory, sales)
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requestSeconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "wicket_request_seconds",
			Help:    "Time to answer a call.",
			Buckets: prometheus.ExponentialBuckets(firstBucketSeconds, bucketFactor, bucketCount),
		}, []string{"call"}),
		problemCount: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "wicket_problems_total",
			Help: "Requests that the terminal refused.",
		}, []string{"code"}),
	}
}

// registerStatusGauges adds the gauges that are read from sales at each scrape.
func registerStatusGauges(factory promauto.Factory, sales *pos.Service) {
	addGauge := func(name, help string, labels prometheus.Labels, readValue func() int) {
		options := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
		factory.NewGaugeFunc(options, func() float64 { return float64(readValue()) })
	}
	addGauge("wicket_unsynced", "Entries that the ledger does not have yet.", nil,
		func() int { return sales.Status().Unsynced })
	addGauge("wicket_offline_numbers", "Ticket numbers kept for an outage.", nil,
		func() int { return sales.Status().OfflineNumbers })
	addGauge("wicket_offline_seats", "Seats kept for an outage.", nil,
		func() int { return sales.Status().OfflineSeats })
	modes := []station.Mode{station.ModeOnline, station.ModeNoRedis, station.ModeOffline, station.ModeStandalone}
	for _, mode := range modes {
		labels := prometheus.Labels{"mode": string(mode)}
		addGauge("wicket_mode", "1 for the mode that a sale would use now.", labels, func() int {
			if sales.Mode() == mode {
				return 1
			}
			return 0
		})
	}
}

// observeResponse is a huma.Transformer that counts body if it is a Problem, and returns it unchanged.
func (m *metrics) observeResponse(_ huma.Context, _ string, body any) (any, error) {
	if problem, ok := body.(*Problem); ok {
		m.countProblem(problem)
	}
	return body, nil
}

func (m *metrics) countProblem(problem *Problem) {
	m.problemCount.WithLabelValues(string(problem.Code)).Inc()
}
