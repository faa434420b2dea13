package ledger

import (
	"regexp"
	"slices"
	"strings"

	"wicket/station"
)

// maxNodeCount is the size of the largest replication group that MySQL supports.
const maxNodeCount = 9

// addressListPattern captures the text of a DSN before its addresses, the addresses, and the text after them.
var addressListPattern = regexp.MustCompile(`(?s)^((?:.*@)?tcp[46]?\()([^()@]*)(\)/.*)$`)

// splitDSN returns a DSN for each of the comma-separated addresses in dsn, in their order.
func splitDSN(dsn string) ([]string, error) {
	match := addressListPattern.FindStringSubmatch(dsn)
	if match == nil || !strings.Contains(match[2], ",") {
		return []string{dsn}, nil
	}
	addresses := strings.Split(match[2], ",")
	if len(addresses) > maxNodeCount {
		return nil, station.Errorf(station.CodeInvalid,
			"the MySQL address names %d servers; list at most %d", len(addresses), maxNodeCount)
	}
	var nodeDSNs []string
	for _, address := range addresses {
		address = strings.TrimSpace(address)
		nodeDSN := match[1] + address + match[3]
		// The driver would replace an empty address with the local host.
		if address == "" || slices.Contains(nodeDSNs, nodeDSN) {
			return nil, station.Errorf(station.CodeInvalid, "the MySQL address has an empty or repeated server; "+
				"write it like user@tcp(db1:3306,db2:3306,db3:3306)/wicket")
		}
		nodeDSNs = append(nodeDSNs, nodeDSN)
	}
	return nodeDSNs, nil
}
