package redisstore

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"wicket/station"
	"wicket/store/internal/link"
	"wicket/store/internal/tlsca"
)

const (
	dialTimeout = 5 * time.Second
	readTimeout = 5 * time.Second
	poolSize    = 16
	// spareConnectionCount is kept idle, so that a sale does not wait for a handshake while a background job runs.
	spareConnectionCount = 1
	// bufferBytes is a quarter of the default, to save memory: each pooled connection has two buffers.
	bufferBytes = 8 << 10
)

// nopLogger keeps go-redis's log off the clerk's screen. Its errors reach the callers anyway.
type nopLogger struct{}

func (nopLogger) Printf(context.Context, string, ...any) {}

func init() { redis.SetLogger(nopLogger{}) }

// parsedAddress is a Redis address, split into its parts.
type parsedAddress struct {
	topology  string // "sentinel", "cluster", or "" for one server
	hostPorts []string
	path      string // the database number, or under Sentinel the master's name
	// firstServer has the credentials, the database and the TLS configuration.
	firstServer *redis.Options
}

// newClient returns a client for address, which is redis://host:port/db,
// redis-sentinel://host:port,host:port/master or redis-cluster://host:port,host:port.
// Each may begin with rediss for TLS, and may have user:password@ before the hosts.
// With TLS, ?tls-ca=FILE names a private certificate authority.
func newClient(address string, monitor *link.Monitor, minIdleCount int) (redis.UniversalClient, error) {
	parsed, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	options := &redis.UniversalOptions{
		Addrs:    parsed.hostPorts,
		Username: parsed.firstServer.Username,
		Password: parsed.firstServer.Password,
		DB:       parsed.firstServer.DB,

		Protocol:                 2,
		MaxRetries:               -1, // Never resend a command, because INCR would count twice.
		DialerRetries:            1,
		DialTimeout:              dialTimeout,
		ReadTimeout:              readTimeout,
		PoolSize:                 poolSize,
		MinIdleConns:             minIdleCount,
		PoolFIFO:                 true, // An idle connection has logged in only once it has been used.
		Dialer:                   newDialer(monitor, parsed.firstServer.TLSConfig),
		ReadBufferSize:           bufferBytes,
		WriteBufferSize:          bufferBytes,
		ContextTimeoutEnabled:    true,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	switch {
	case parsed.topology == "" && len(parsed.hostPorts) == 1:
		options.Addrs = []string{parsed.firstServer.Addr} // It has the default port filled in.
	case parsed.topology == "cluster":
		options.IsClusterMode = true
	case parsed.topology == "sentinel" && parsed.path != "":
		options.MasterName, err = url.PathUnescape(parsed.path)
		if err != nil {
			return nil, newInvalidAddressError()
		}
	default:
		return nil, newInvalidAddressError()
	}
	return redis.NewUniversalClient(options), nil
}

// newDialer returns a dial function that reports to monitor. With a
// tlsConfig, it verifies each server's certificate against that server's own host name.
func newDialer(monitor *link.Monitor, tlsConfig *tls.Config) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := monitor.Dial(ctx, network, address)
		if err != nil || tlsConfig == nil {
			return conn, err
		}
		serverConfig := tlsConfig.Clone()
		serverConfig.ServerName, _, _ = net.SplitHostPort(address) // Dial has accepted the address.
		tlsConn := tls.Client(conn, serverConfig)
		if err := tlsConn.HandshakeContext(ctx); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		return tlsConn, nil
	}
}

func parseAddress(address string) (parsedAddress, error) {
	address, rootCAs, err := tlsca.ExtractRoots(address)
	if err != nil {
		return parsedAddress{}, err
	}
	fullScheme, remainder, _ := strings.Cut(address, "://")
	scheme, topology, _ := strings.Cut(fullScheme, "-")
	firstURL := scheme + "://"
	if credentials, afterCredentials, ok := strings.CutLast(remainder, "@"); ok {
		firstURL += credentials + "@"
		remainder = afterCredentials
	}
	hostList, path, _ := strings.Cut(remainder, "/")
	hostPorts := strings.Split(hostList, ",")
	firstURL += hostPorts[0]
	if topology == "" {
		firstURL += "/" + path
	}
	firstServer, err := redis.ParseURL(firstURL)
	if err != nil || hostList == "" {
		return parsedAddress{}, newInvalidAddressError() // err is omitted, because it can contain the password.
	}
	if rootCAs != nil {
		if firstServer.TLSConfig == nil {
			return parsedAddress{}, station.Errorf(station.CodeInvalid,
				"tls-ca needs TLS; begin the Redis address with rediss")
		}
		firstServer.TLSConfig.RootCAs = rootCAs
	}
	return parsedAddress{topology: topology, hostPorts: hostPorts, path: path, firstServer: firstServer}, nil
}

func newInvalidAddressError() error {
	return station.Errorf(station.CodeInvalid, "the Redis address is not valid; write it like redis://host:6379")
}
