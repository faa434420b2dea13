package testserver

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// Proxy is a TCP proxy that injects one fault at a time: each method replaces the previous fault.
type Proxy struct {
	proxy          *toxiproxy.Proxy
	port           *Port
	requestFaults  *faultInjector
	responseFaults *faultInjector
}

// NewProxy starts a proxy to upstream (host:port), without a fault.
func NewProxy(upstream string) (*Proxy, error) {
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, upstream, port.Addr(), upstream)
	requestFaults, err := addFaultInjector(proxy, "upstream")
	if err != nil {
		return nil, err
	}
	responseFaults, err := addFaultInjector(proxy, "downstream")
	if err != nil {
		return nil, err
	}
	if err := proxy.Start(); err != nil {
		return nil, fmt.Errorf("start a proxy to %s: %w", upstream, err)
	}
	return &Proxy{proxy: proxy, port: port, requestFaults: requestFaults, responseFaults: responseFaults}, nil
}

// Addr returns the host:port that clients connect to.
func (p *Proxy) Addr() string { return p.port.Addr() }

// RewriteAddress rewrites a MySQL DSN or a Redis URL of the upstream server to go through the proxy.
func (p *Proxy) RewriteAddress(address string) string {
	return strings.Replace(address, p.proxy.Upstream, p.Addr(), 1)
}

// Disconnect closes every connection and refuses new ones.
func (p *Proxy) Disconnect() {
	p.proxy.Stop()
	p.requestFaults.setConfig(faultConfig{})
	p.responseFaults.setConfig(faultConfig{})
}

// Redirect calls Disconnect, and makes the connections after the next Restore go to upstream (host:port).
func (p *Proxy) Redirect(upstream string) {
	p.Disconnect()
	p.proxy.Upstream = upstream
}

// Stall buffers everything in both directions, including the closing of a connection. Restore delivers
// it late, as TCP does after a partition, so a transaction can commit long after its client timed out.
func (p *Proxy) Stall() { p.setFaults(faultConfig{isStalled: true}, faultConfig{isStalled: true}) }

// DropResponses forwards requests and discards responses.
func (p *Proxy) DropResponses() { p.setFaults(faultConfig{}, faultConfig{isDropping: true}) }

// DropRequests discards requests and forwards responses.
func (p *Proxy) DropRequests() { p.setFaults(faultConfig{isDropping: true}, faultConfig{}) }

// DelayResponses forwards each response after delay.
func (p *Proxy) DelayResponses(delay time.Duration) {
	p.setFaults(faultConfig{}, faultConfig{delay: delay})
}

// Restore ends the fault. It closes the connections that lost bytes, and the others continue.
func (p *Proxy) Restore() { p.setFaults(faultConfig{}, faultConfig{}) }

// Close stops the proxy and releases its port.
func (p *Proxy) Close() {
	p.Disconnect()
	p.port.Release()
}

// setFaults also ends a Disconnect.
func (p *Proxy) setFaults(requests, responses faultConfig) {
	p.requestFaults.setConfig(requests)
	p.responseFaults.setConfig(responses)
	if err := p.proxy.Start(); err != nil && !errors.Is(err, toxiproxy.ErrProxyAlreadyStarted) {
		panic(fmt.Sprintf("testserver: the proxy lost its reserved port %s: %v", p.port, err))
	}
}
