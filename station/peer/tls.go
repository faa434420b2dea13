package peer

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"

	"wicket/station"
)

var errUnknownKey = errors.New("the key is not that of an active terminal of this group")

// newCertificate returns a self-signed certificate, which serves only to carry the public half of key.
func newCertificate(key ed25519.PrivateKey) (tls.Certificate, error) {
	template := &x509.Certificate{}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("create the terminal's certificate: %w", err)
	}
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, nil
}

// newTLSConfig returns the configuration of either side, which accepts the terminals for which isAccepted is true.
func (n *Network) newTLSConfig(isAccepted func(station.TerminalID) bool) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{n.certificate},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		// The catalog replaces a certificate authority. The handshake still proves possession of the key.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			terminal, isActive := n.identifyTerminal(&state)
			if !isActive || !isAccepted(terminal.ID) {
				return errUnknownKey
			}
			return nil
		},
	}
}

// identifyTerminal returns the active terminal at the other end of a connection.
func (n *Network) identifyTerminal(state *tls.ConnectionState) (station.Terminal, bool) {
	publicKey, _ := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey)
	return n.config.Catalog().FindTerminalByKey(publicKey)
}

// dialPeer connects to the terminal whose ID is the host in hostPort, and checks that it has that terminal's key.
func (n *Network) dialPeer(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, fmt.Errorf("parse the peer's address: %w", err)
	}
	number, err := strconv.ParseInt(host, 10, 32)
	if err != nil {
		return nil, fmt.Errorf("parse the peer's ID: %w", err)
	}
	expected := station.TerminalID(number)
	dialer := tls.Dialer{
		NetDialer: &net.Dialer{Timeout: handshakeTimeout},
		Config:    n.newTLSConfig(func(actual station.TerminalID) bool { return actual == expected }),
	}
	return dialer.DialContext(ctx, network, n.getAddress(expected))
}
