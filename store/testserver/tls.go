package testserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// CertificateAuthority is a private certificate authority that has issued one server certificate, for the
// loopback address.
type CertificateAuthority struct {
	// CertificatePath is the PEM file with the authority's own certificate.
	CertificatePath string

	serverCertificatePath string
	keyPath               string
}

// NewCertificateAuthority creates an authority whose files exist until the test ends.
func NewCertificateAuthority(t testing.TB) CertificateAuthority {
	t.Helper()
	// The authority and the server share one key, since nothing here is secret.
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	notBefore := time.Now().Add(-time.Hour)
	notAfter := time.Now().Add(24 * time.Hour)
	rootTemplate := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, NotBefore: notBefore, NotAfter: notAfter,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	serverTemplate := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test server"}, NotBefore: notBefore, NotAfter: notAfter,
		IPAddresses: []net.IP{net.ParseIP(loopback)},
	}
	rootDER, err := x509.CreateCertificate(rand.Reader, rootTemplate, rootTemplate, key.Public(), key)
	require.NoError(t, err)
	serverDER, err := x509.CreateCertificate(rand.Reader, serverTemplate, rootTemplate, key.Public(), key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	dir := t.TempDir()
	writePEM := func(name, blockType string, der []byte) (path string) {
		path = filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}), fileMode))
		return path
	}
	return CertificateAuthority{
		CertificatePath:       writePEM("ca.pem", "CERTIFICATE", rootDER),
		serverCertificatePath: writePEM("server.pem", "CERTIFICATE", serverDER),
		keyPath:               writePEM("key.pem", "PRIVATE KEY", keyDER),
	}
}

// StartDatabase starts a server with the server certificate. It returns the DSN of an empty database,
// for a user that cannot connect without TLS.
func (a CertificateAuthority) StartDatabase(t testing.TB, engine Engine) string {
	t.Helper()
	server := startTestMySQL(t, engine,
		"--ssl-ca="+a.CertificatePath, "--ssl-cert="+a.serverCertificatePath, "--ssl-key="+a.keyPath)
	dsn, err := server.NewDatabase()
	require.NoError(t, err)
	const account = "secure@'127.0.0.%'"
	require.NoError(t, server.execStatements("CREATE USER "+account+" REQUIRE SSL", "GRANT ALL ON *.* TO "+account))
	return strings.Replace(dsn, "root@", "secure@", 1)
}

// StartRedis starts a server with the server certificate, and returns the host:port that accepts only TLS.
func (a CertificateAuthority) StartRedis(t testing.TB) string {
	t.Helper()
	tlsPort, err := ReservePort()
	require.NoError(t, err)
	t.Cleanup(tlsPort.Release)
	startTestServer(t, func(dir string) (*Redis, error) {
		return startRedisWithArgs(dir, "--save", "", "--tls-port", tlsPort.String(), "--tls-auth-clients", "no",
			"--tls-cert-file", a.serverCertificatePath, "--tls-key-file", a.keyPath)
	})
	return tlsPort.Addr()
}
