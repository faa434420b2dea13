package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/auth"
)

func TestSignIn_BackoffIsPerOperatorAndGrows(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	clerk := station.Operator{Role: station.RoleClerk}
	require.NoError(t, clerk.SetPIN("1234"))
	for _, id := range []string{"a", "b", "disabled"} {
		clerk.ID = id
		clerk.Disabled = id == "disabled"
		require.NoError(t, cluster.AdminApp.Admin.PutOperator(t.Context(), station.Actor{}, clerk))
	}
	requireSignIn := func(id, pin string, expected station.ErrorCode) {
		t.Helper()
		// Each attempt has a new authenticator, as after a restart.
		_, err := auth.New(cluster.AdminApp.Client, cluster.AdminApp.Dir).SignIn(id, pin)
		wickettest.RequireErrorCode(t, err, expected)
	}
	const pastFirstBackoff = 16 * time.Second

	requireSignIn("disabled", "1234", station.CodeUnauthorized)
	requireSignIn("unknown", "1234", station.CodeUnauthorized)
	for range 3 {
		requireSignIn("a", "0000", station.CodeUnauthorized)
	}
	requireSignIn("Ａ", "1234", station.CodeRateLimited)
	requireSignIn("b", "１２３４", codeSuccess)
	cluster.AdvanceClock(pastFirstBackoff)
	requireSignIn("a", "0000", station.CodeUnauthorized)
	cluster.AdvanceClock(pastFirstBackoff)
	requireSignIn("a", "1234", station.CodeRateLimited)
	cluster.AdvanceClock(pastFirstBackoff)
	requireSignIn("a", "1234", codeSuccess)
	requireSignIn("a", "0000", station.CodeUnauthorized)
	requireSignIn("a", "1234", codeSuccess)
}

func TestOperators_UniqueIDAndLastSupervisor(t *testing.T) {
	t.Parallel()
	adminService := newCluster(t, wickettest.BackendSQLite).AdminApp.Admin
	addOperator := func(id string, role station.Role) error {
		return adminService.AddOperator(t.Context(), dispatcher, station.Operator{ID: id, Role: role}, "1234")
	}
	disableOperator := func(id string) error {
		return adminService.UpdateOperator(t.Context(), dispatcher, id, func(operator *station.Operator) error {
			operator.Disabled = true
			return nil
		})
	}
	require.NoError(t, addOperator("a1", station.RoleSupervisor))
	wickettest.RequireErrorCode(t, addOperator("A1", station.RoleClerk), station.CodeInvalid)
	wickettest.RequireErrorCode(t, disableOperator("a1"), station.CodeWrongState)
	require.NoError(t, addOperator("a2", station.RoleSupervisor))
	require.NoError(t, disableOperator("a1"))
}
