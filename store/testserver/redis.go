package testserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// adminTimeout limits this package's own connections and commands to a server.
const adminTimeout = 10 * time.Second

// Redis is a running redis-server without automatic persistence. After Kill and Start it is empty,
// or has the data of the last SaveSnapshot.
type Redis struct {
	*Process
	port *Port
}

// StartRedis starts a server that keeps its files in dir.
func StartRedis(dir string) (*Redis, error) {
	return startRedisWithArgs(dir, "--save", "")
}

func startRedisWithArgs(dir string, args ...string) (*Redis, error) {
	path, err := exec.LookPath("redis-server")
	if err != nil {
		return nil, newNotInstalledError("redis-server")
	}
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return nil, fmt.Errorf("create the Redis directory: %w", err)
	}
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	server := &Redis{port: port}
	args = append(args, "--bind", loopback, "--protected-mode", "no", "--port", port.String(), "--dir", dir)
	server.Process = NewProcess(filepath.Join(dir, "redis.log"), server.ping, path, args...)
	if err := server.Start(); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// Addr returns host:port.
func (r *Redis) Addr() string { return r.port.Addr() }

// URL returns the address as `wicket init --redis` takes it.
func (r *Redis) URL() string { return "redis://" + r.Addr() }

// Flush deletes every key of the running server.
func (r *Redis) Flush() error { return r.runCommand("FLUSHALL").Err() }

// SaveSnapshot saves the current data, which the server loads at each later Start.
func (r *Redis) SaveSnapshot() error { return r.runCommand("SAVE").Err() }

// Close kills the server and releases its port.
func (r *Redis) Close() {
	r.Kill()
	r.port.Release()
}

func (r *Redis) ping() error {
	// Check the port first, because the driver logs each refused connection.
	if err := r.port.CheckListening(); err != nil {
		return err
	}
	return r.runCommand("PING").Err()
}

// runCommand runs command once, on a new connection.
func (r *Redis) runCommand(command ...any) *redis.Cmd {
	client := redis.NewClient(&redis.Options{
		Addr: r.Addr(), Protocol: 2, DisableIdentity: true,
		MaxRetries: -1, DialerRetries: 1, ReadTimeout: adminTimeout,
	})
	defer client.Close()
	return client.Do(context.Background(), command...)
}

// waitForResponse repeats command until its response contains expected.
func (r *Redis) waitForResponse(expected string, command ...any) error {
	return WaitUntil(startTimeout, func() error {
		response, err := r.runCommand(command...).Text()
		if err != nil {
			return fmt.Errorf("run %v: %w", command, err)
		}
		if !strings.Contains(response, expected) {
			return fmt.Errorf("the response to %v does not contain %q", command, expected)
		}
		return nil
	})
}

func joinAddrs(servers []*Redis) string {
	addrs := make([]string, len(servers))
	for i, server := range servers {
		addrs[i] = server.Addr()
	}
	return strings.Join(addrs, ",")
}

func closeServers(servers []*Redis) {
	for _, server := range servers {
		server.Close()
	}
}
