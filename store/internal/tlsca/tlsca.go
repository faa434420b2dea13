// Package tlsca loads the private certificate authority that a server's address names.
package tlsca

import (
	"crypto/x509"
	"os"
	"path/filepath"
	"regexp"

	"wicket/station"
)

// parameterPattern captures the text before the tls-ca parameter, its value, and the parameters after it.
var parameterPattern = regexp.MustCompile(`^(.*[?&])tls-ca=([^&]*)&?(.*)$`)

// ExtractRoots removes the parameter tls-ca=FILE from address, and loads the certificates in FILE. roots is nil
// if address has no such parameter. FILE is not URL-encoded, which the drivers' own parsers would require.
func ExtractRoots(address string) (remainder string, roots *x509.CertPool, err error) {
	match := parameterPattern.FindStringSubmatch(address)
	if match == nil {
		return address, nil, nil
	}
	prefix := match[1]
	path := match[2]
	suffix := match[3]
	roots, err = loadRoots(path)
	if err != nil {
		return "", nil, err
	}
	if suffix == "" {
		prefix = prefix[:len(prefix)-1] // Remove the trailing "?" or "&".
	}
	return prefix + suffix, roots, nil
}

func loadRoots(path string) (*x509.CertPool, error) {
	if !filepath.IsAbs(path) {
		return nil, station.Errorf(station.CodeInvalid,
			"tls-ca needs the file's full path, like tls-ca=/etc/wicket/ca.pem")
	}
	pemData, err := os.ReadFile(path)
	if err != nil {
		return nil, station.Errorf(station.CodeInvalid,
			"the tls-ca file cannot be read (%v); check its path and owner", err.Error())
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pemData) {
		return nil, station.Errorf(station.CodeInvalid,
			"%s has no certificate; give the authority's certificate in PEM form", path)
	}
	return roots, nil
}
