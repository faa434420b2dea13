package testserver

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

const toxicType = "fault_injector"

// faultConfig is the fault in one direction of a proxy. The zero value forwards all bytes at once.
type faultConfig struct {
	isStalled  bool
	isDropping bool
	delay      time.Duration
}

// faultInjector is a toxic that stays installed while its faultConfig changes. Toxiproxy's own toxics cannot
// deliver stalled bytes later, and adding or removing one blocks while a peer is suspended.
type faultInjector struct {
	mu      sync.Mutex
	config  faultConfig
	changed chan struct{} // closed and replaced by each setConfig
}

// addFaultInjector installs an injector on stream, which is "upstream" or "downstream".
func addFaultInjector(proxy *toxiproxy.Proxy, stream string) (*faultInjector, error) {
	toxics.Register(toxicType, new(faultInjector))
	definition := fmt.Sprintf(`{"type": %q, "stream": %q}`, toxicType, stream)
	wrapper, err := proxy.Toxics.AddToxicJson(strings.NewReader(definition))
	if err != nil {
		return nil, fmt.Errorf("add the %s toxic: %w", stream, err)
	}
	injector := wrapper.Toxic.(*faultInjector)
	injector.changed = make(chan struct{})
	return injector, nil
}

func (f *faultInjector) setConfig(config faultConfig) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.config = config
	close(f.changed)
	f.changed = make(chan struct{})
}

// waitWhile returns the first configuration for which isBlocked returns false.
func (f *faultInjector) waitWhile(isBlocked func(faultConfig) bool) faultConfig {
	for {
		f.mu.Lock()
		config := f.config
		changed := f.changed
		f.mu.Unlock()
		if !isBlocked(config) {
			return config
		}
		<-changed
	}
}

// Pipe forwards one direction of one connection. It implements toxics.Toxic.
func (f *faultInjector) Pipe(stub *toxics.ToxicStub) {
	for chunk := range stub.Input {
		config := f.waitWhile(func(config faultConfig) bool { return config.isStalled })
		if config.isDropping {
			break
		}
		time.Sleep(config.delay - time.Since(chunk.Timestamp))
		stub.Output <- chunk
	}
	// TCP delivers nothing after a gap, so one dropped chunk discards the rest of the stream.
	go func() {
		for range stub.Input {
		}
	}()
	// The receiver must not see the connection close while the fault lasts.
	f.waitWhile(func(config faultConfig) bool { return config.isStalled || config.isDropping })
	stub.Close()
}
