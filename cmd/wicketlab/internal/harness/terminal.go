package harness

import (
	"context"
	"time"

	"wicket/store/testserver"
)

const readinessProbeTimeout = 5 * time.Second

// Terminal is a `wicket serve` process, and a client for it.
type Terminal struct {
	*testserver.Process
	*Client
	Dir     DataDir
	LogPath string // the file that receives the process's output
	port    *testserver.Port
}

// StartTerminal runs `wicket serve` on the directory, and waits until it responds to a client with token.
// env has further environment variables, as NAME=value.
func (d DataDir) StartTerminal(token string, env ...string) (*Terminal, error) {
	port, err := testserver.ReservePort()
	if err != nil {
		return nil, err
	}
	terminal := &Terminal{Client: NewClient(port.Addr(), token), Dir: d, LogPath: d.Path + ".log", port: port}
	args := d.buildArgs("serve", "--listen", port.Addr())
	terminal.Process = testserver.NewProcess(terminal.LogPath, terminal.checkReady, string(d.Binary), args...)
	terminal.Env = env
	if err := terminal.Start(); err != nil {
		terminal.Close()
		return nil, err
	}
	return terminal, nil
}

// StartTerminalBehindProxy is StartTerminal for a terminal that the others call through the returned proxy.
// cleanups stops both.
func (d DataDir) StartTerminalBehindProxy(token string, cleanups *CleanupStack) (*Terminal, *testserver.Proxy, error) {
	peerPort, err := testserver.ReservePort()
	if err != nil {
		return nil, nil, err
	}
	cleanups.Push(peerPort.Release)
	proxy, err := cleanups.StartProxy(peerPort.Addr())
	if err != nil {
		return nil, nil, err
	}
	terminal, err := d.StartTerminal(
		token,
		"WICKET_PEER_LISTEN="+peerPort.Addr(),
		"WICKET_PEER_ADVERTISE="+proxy.Addr(),
	)
	if err != nil {
		return nil, nil, err
	}
	cleanups.Push(terminal.Close)
	return terminal, proxy, nil
}

func (t *Terminal) checkReady() error {
	ctx, cancel := context.WithTimeout(context.Background(), readinessProbeTimeout)
	defer cancel()
	_, err := t.GetStatus(ctx)
	return err
}

// Close kills the process and releases its port. The terminal cannot be started again.
func (t *Terminal) Close() {
	t.Kill()
	t.port.Release()
}
