package testserver

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The account has no global privilege, such as PROCESS or RELOAD, and the server has GTIDs.
func TestDump_DocumentedCommands(t *testing.T) {
	page, err := os.ReadFile("../../docs/outages.md")
	require.NoError(t, err)
	match := regexp.MustCompile(
		`(?m)^mysqldump (.*) wicket > wicket.sql.*\nmysql wicket < wicket.sql`,
	).FindSubmatch(
		page,
	)
	require.NotNil(t, match)
	require.Equal(t, dumpOptions, strings.Fields(string(match[1])))

	for _, engine := range []Engine{EngineMySQL84, EngineMariaDB} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			server := startTestMySQL(t, engine, "--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON")
			require.NoError(t, server.execStatements(
				"CREATE DATABASE wicket", "CREATE TABLE wicket.kept (id INT PRIMARY KEY)"))
			_, err := server.CreateRemoteUser(server.DSN("wicket"))
			require.NoError(t, err)
			runClient := func(program string, input []byte, args ...string) []byte {
				command := exec.Command(program, server.buildClientArgs(append(args, "--user=remote", "wicket")...)...)
				var stderr bytes.Buffer
				command.Stdin = bytes.NewReader(input)
				command.Stderr = &stderr
				output, err := command.Output()
				require.NoError(t, err, stderr.String())
				require.NotContains(t, stderr.String(), "denied") // mysqldump exits with 0 after some such errors.
				return output
			}

			dump := runClient(server.installation.findClient("mysqldump", "mariadb-dump"), nil, dumpOptions...)
			require.NoError(t, server.execStatements("DROP TABLE wicket.kept"))
			runClient(server.installation.findClient("mysql", "mariadb"), dump)

			require.NoError(t, server.execStatements("SELECT id FROM wicket.kept"))
		})
	}
}
