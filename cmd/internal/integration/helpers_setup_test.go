package integration

import (
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
)

const (
	// oneDay is also a lead time beyond the rule allot_hours: no terminal has an allotment on such a departure.
	oneDay = 24 * time.Hour
	// kioskSeatCount is the allotment of a group's only kiosk on a default bus: half of 45 seats.
	kioskSeatCount = 22
)

var dispatcher = station.Actor{Operator: "01"}

func newCluster(t *testing.T, backend wickettest.Backend) *wickettest.Cluster {
	t.Helper()
	return wickettest.NewCluster(t, wickettest.Options{Backend: backend})
}

// newClusterWithKiosk returns a cluster, its kiosk K1, and a ride an hour from now on which K1 has its allotment.
func newClusterWithKiosk(
	t *testing.T, backend wickettest.Backend,
) (*wickettest.Cluster, *wickettest.Node, station.Ride) {
	t.Helper()
	cluster := newCluster(t, backend)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	kiosk.WaitForSeats(ride, kioskSeatCount)
	return cluster, kiosk, ride
}

// addNodes adds nodeCount terminals named T1, T2 and so on. It adds only T1 to a standalone cluster.
func addNodes(cluster *wickettest.Cluster, nodeCount int, kind station.TerminalKind) []*wickettest.Node {
	if cluster.DSN == "" {
		nodeCount = 1
	}
	var nodes []*wickettest.Node
	for i := range nodeCount {
		nodes = append(nodes, cluster.AddNode(fmt.Sprint("T", i+1), kind))
	}
	return nodes
}

// setClock sets the cluster's clock to now.
func setClock(cluster *wickettest.Cluster, now time.Time) {
	cluster.AdvanceClock(now.Sub(cluster.Now()))
}

// findRideOnDeparture returns the ride between from and to on the departure of ride.
func findRideOnDeparture(
	t *testing.T, cluster *wickettest.Cluster, ride station.Ride, from, to station.StopID,
) station.Ride {
	t.Helper()
	result, err := cluster.AdminApp.Client.Catalog().FindRide(ride.ID, from, to)
	require.NoError(t, err)
	return result
}

// updateCatalog commits the changes that update makes to tx. The ledger's fences are locked while it runs.
func updateCatalog(t *testing.T, cluster *wickettest.Cluster, update func(tx *admin.Tx)) {
	t.Helper()
	plan := func(_ *catalog.Catalog, tx *admin.Tx) error {
		update(tx)
		return nil
	}
	require.NoError(t, cluster.AdminApp.Admin.UpdateCatalog(t.Context(), station.Actor{}, plan))
}

// putCancelledDeparture marks the departure of ride as cancelled, without the other effects of CancelDeparture.
func putCancelledDeparture(t *testing.T, cluster *wickettest.Cluster, ride station.Ride) {
	t.Helper()
	cancelled := ride.Clone()
	cancelled.Status = station.DepartureCancelled
	updateCatalog(t, cluster, func(tx *admin.Tx) { tx.PutDeparture(cancelled) })
}

// openDatabase connects to the ledger's database without a proxy. The caller closes it.
func openDatabase(t *testing.T, cluster *wickettest.Cluster) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", cluster.DSN)
	require.NoError(t, err)
	return db
}

func executeSQL(t *testing.T, cluster *wickettest.Cluster, statement string, args ...any) {
	t.Helper()
	db := openDatabase(t, cluster)
	defer db.Close()
	_, err := db.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
}
