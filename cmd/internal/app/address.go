package app

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"wicket/station"
)

const (
	passwordMask  = "****"
	byteOrderMark = "\ufeff"
)

// parsedAddress is a MySQL DSN or a Redis URL without its password: [scheme://][user[:password]@]endpoint.
type parsedAddress struct {
	schemePrefix string // "scheme://" for a URL, and empty for a DSN
	user         string
	endpoint     string
	hasPassword  bool
}

// parseAddress splits address at its last "@", since a password may contain any character.
func parseAddress(address string) parsedAddress {
	var parsed parsedAddress
	if scheme, remainder, ok := strings.Cut(address, "://"); ok && !strings.ContainsAny(scheme, ":@") {
		parsed.schemePrefix = scheme + "://"
		address = remainder
	}
	credentials, endpoint, hasCredentials := strings.CutLast(address, "@")
	if !hasCredentials {
		parsed.endpoint = address
		return parsed
	}
	parsed.endpoint = endpoint
	parsed.user, _, parsed.hasPassword = strings.Cut(credentials, ":")
	return parsed
}

func (a parsedAddress) isURL() bool { return a.schemePrefix != "" }

// formatWithPassword returns the address with password, which it does not escape.
func (a parsedAddress) formatWithPassword(password string) string {
	return a.schemePrefix + a.user + ":" + password + "@" + a.endpoint
}

func maskPassword(address string) string {
	if parsed := parseAddress(address); parsed.hasPassword {
		return parsed.formatWithPassword(passwordMask)
	}
	return address
}

func removePassword(address string) string {
	if parsed := parseAddress(address); parsed.hasPassword {
		return parsed.schemePrefix + parsed.user + "@" + parsed.endpoint
	}
	return address
}

// resolvePassword returns address with its password. The sources are, in order of precedence: passwordFile, address
// itself, and the environment variable envName.
func resolvePassword(address, envName, passwordFile string) (string, error) {
	parsed := parseAddress(address)
	if parsed.hasPassword && passwordFile == "" {
		return address, nil
	}
	password, err := readPassword(envName, passwordFile)
	if err != nil {
		return "", err
	}
	switch {
	case password == "" && parsed.isURL() && parsed.user != "":
		// Some tools read redis://secret@host as a password. As a user name it would be ignored, and not masked.
		return "", station.Errorf(station.CodeInvalid, "an address names a user and no password; "+
			"write it like redis://user:password@host:6379, or set %s", envName)
	case password == "":
		return address, nil
	case parsed.isURL():
		escapedPassword := strings.TrimPrefix(url.UserPassword("", password).String(), ":")
		return parsed.formatWithPassword(escapedPassword), nil
	default:
		return parsed.formatWithPassword(password), nil
	}
}

// readPassword returns the content of passwordFile or, if that path is empty, the environment variable envName.
func readPassword(envName, passwordFile string) (string, error) {
	if passwordFile == "" {
		return os.Getenv(envName), nil
	}
	content, err := os.ReadFile(passwordFile)
	if err != nil {
		// Unwrap removes the path from the message: it may be a password that was given to the wrong flag.
		return "", station.Errorf(station.CodeInvalid, "a password file cannot be read (%v); "+
			"check its path and owner, or name another with `wicket servers set`", errors.Unwrap(err))
	}
	return strings.TrimRight(strings.TrimPrefix(string(content), byteOrderMark), "\r\n"), nil
}

// mergeAddress applies newAddress and newFile, either of which may be empty, to an address and its password file.
// A new password, in either form, replaces the old one.
func mergeAddress(oldAddress, oldFile, newAddress, newFile string) (address, passwordFile string) {
	address = cmp.Or(newAddress, oldAddress)
	switch {
	case newFile != "":
		return removePassword(address), newFile
	case parseAddress(address).hasPassword:
		return address, ""
	default:
		return address, oldFile
	}
}
