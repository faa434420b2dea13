package testserver

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSelectInstallation_PrefersRequestedEngine(t *testing.T) {
	t.Setenv("CI", "true")
	actual, err := selectInstallation([]installation{{engine: EngineMariaDB}, {engine: EngineMySQL84}}, EngineMySQL84)
	require.NoError(t, err)
	require.Equal(t, EngineMySQL84, actual.engine)
}

func TestSelectInstallation_SubstitutesOutsideCI(t *testing.T) {
	t.Setenv("CI", "")
	actual, err := selectInstallation([]installation{{engine: EngineMariaDB}}, EngineMySQL84)
	require.NoError(t, err)
	require.Equal(t, EngineMariaDB, actual.engine)
}

func TestSelectInstallation_NoSubstituteInCI(t *testing.T) {
	t.Setenv("CI", "true")
	_, err := selectInstallation([]installation{{engine: EngineMariaDB}}, EngineMySQL84)
	require.ErrorContains(t, err, "mysql is not installed, and mariadb may not substitute for it")
}

func TestSelectInstallation_NoneInstalled(t *testing.T) {
	_, err := selectInstallation(nil, EngineMySQL84)
	require.ErrorContains(t, err, "MySQL or MariaDB is not installed")
}
