// Package webhookurl decides which URLs may receive events. It does no I/O.
package webhookurl

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"wicket/station"
)

// maxLength is the most bytes in a URL.
const maxLength = 2000

// Parse accepts an HTTPS URL, or an HTTP one on loopback. Its errors do not repeat text, which may have a credential.
func Parse(text string) (*url.URL, error) {
	if len(text) > maxLength {
		return nil, station.Errorf(station.CodeInvalid, "a webhook's URL has at most %d bytes; shorten it", maxLength)
	}
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || !hasValidAddress(parsed) {
		return nil, station.Errorf(station.CodeInvalid,
			"that is not a webhook's URL; give one such as https://shop.example/wicket")
	}
	if parsed.Scheme == "http" && !IsLoopback(parsed.Hostname()) {
		return nil, station.Errorf(station.CodeInvalid,
			"plain HTTP to %s would send passengers' data in the clear; use https, or a receiver on loopback",
			parsed.Hostname())
	}
	return parsed, nil
}

func hasValidAddress(parsed *url.URL) bool {
	port, err := strconv.ParseUint(parsed.Port(), 10, 16)
	return parsed.Hostname() != "" && (parsed.Port() == "" || err == nil && port > 0)
}

// IsLoopback reports whether host is localhost or a loopback address. It resolves no name.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
