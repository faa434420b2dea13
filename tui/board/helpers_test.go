package board_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/auth"
	"wicket/station/i18n"
	"wicket/store/testserver"
	"wicket/tui/board"
	"wicket/tui/tuitest"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

// newCluster returns a cluster that has the supervisor 01.
func newCluster(t testing.TB, options wickettest.Options) *wickettest.Cluster {
	t.Helper()
	cluster := wickettest.NewCluster(t, options)
	addOperator(t, cluster, "01", station.RoleSupervisor)
	return cluster
}

// addOperator adds an operator whose PIN is 1234.
func addOperator(t testing.TB, cluster *wickettest.Cluster, id string, role station.Role) {
	t.Helper()
	operator := station.Operator{ID: id, Role: role}
	require.NoError(t, cluster.AdminApp.Admin.AddOperator(t.Context(), station.Actor{}, operator, "1234"))
}

// boardOptions configures startBoard. The zero value is an English board of 80x24 cells on the cluster's AdminApp.
type boardOptions struct {
	node          *wickettest.Node // if set, the board uses this node's data directory and connections
	language      i18n.Language
	width, height int
}

// startBoard starts a board with the supervisor 01 signed in.
func startBoard(t testing.TB, cluster *wickettest.Cluster, options boardOptions) *tuitest.Terminal {
	t.Helper()
	app := cluster.AdminApp
	if options.node != nil {
		app = options.node.App
	}
	require.NoError(t, app.Client.RefreshCatalog(t.Context()))
	supervisor, found := app.Client.Catalog().FindOperator("01")
	require.True(t, found)
	language := cmp.Or(options.language, i18n.English)
	model := board.New(t.Context(), board.Config{
		Admin:         app.Admin,
		Reports:       app.Reports,
		Complaints:    app.Complaints,
		Authenticator: auth.New(app.Client, app.Dir),
		Language:      language,
		Operator:      supervisor,
	})
	t.Cleanup(model.Close)
	terminal := tuitest.StartModel(t, model, cmp.Or(options.width, 80), cmp.Or(options.height, 24))
	return terminal.WaitForText(language.T("Dispatch"))
}
