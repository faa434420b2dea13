package harness

import (
	"slices"

	"wicket/store/testserver"
)

// CleanupStack collects the functions that stop what a run has started. The zero value is empty.
type CleanupStack struct {
	functions []func()
}

// Push adds functions to the stack.
func (s *CleanupStack) Push(functions ...func()) {
	s.functions = append(s.functions, functions...)
}

// RunAll calls the functions, last pushed first, and empties the stack.
func (s *CleanupStack) RunAll() {
	for _, function := range slices.Backward(s.functions) {
		function()
	}
	s.functions = nil
}

// StartProxy starts a fault-injecting proxy to addr, which RunAll closes.
func (s *CleanupStack) StartProxy(addr string) (*testserver.Proxy, error) {
	proxy, err := testserver.NewProxy(addr)
	if err != nil {
		return nil, err
	}
	s.Push(proxy.Close)
	return proxy, nil
}
