package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
)

func (c *cli) newServersCommand() *cobra.Command {
	command := addJSONFlag(&cobra.Command{
		Use:   "servers",
		Short: "Show or change this data directory's servers, or move a standalone station to servers",
		Args:  cobra.NoArgs,
		RunE:  c.listServers,
	})
	command.AddCommand(c.newSetServersCommand(), c.newMoveToServersCommand())
	return command
}

func (c *cli) listServers(cmd *cobra.Command, _ []string) error {
	settings, err := app.ReadSettings(c.dataDir)
	if err != nil {
		return err
	}
	redacted := settings.Redacted()
	if redacted.IsStandalone() {
		return printResult(cmd, redacted, [][]string{{"Standalone", filepath.Join(c.dataDir, app.LedgerFile)}})
	}
	return printResult(cmd, redacted, [][]string{
		{"Server", "Address", "Password file"},
		{"MySQL", redacted.MySQL, redacted.MySQLPasswordFile},
		{"Replica", cmp.Or(redacted.Replica, app.NoReplica), ""},
		{"Redis", redacted.Redis, redacted.RedisPasswordFile},
	})
}

func (c *cli) newSetServersCommand() *cobra.Command {
	var servers app.Servers
	command := &cobra.Command{
		Use:     "set",
		Short:   "Change an address or a password, after trying it",
		Example: "  wicket servers set --mysql 'wicket@tcp(new-host:3306)/wicket' --mysql-password-file mysql.secret",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := app.SetServers(cmd.Context(), c.dataDir, servers); err != nil {
				return err
			}
			printMessage(cmd, "Saved. A terminal that is running changes over when it is started again.")
			return nil
		},
	}
	addServerFlags(command, &servers)
	command.Flags().StringVar(&servers.Replica, "replica", "",
		"a replica of MySQL for reports and searches, written like --mysql; or "+app.NoReplica)
	command.MarkFlagsOneRequired("replica", "mysql", "mysql-password-file", "redis", "redis-password-file")
	return command
}

func (c *cli) newMoveToServersCommand() *cobra.Command {
	var servers app.Servers
	command := &cobra.Command{
		Use:     "move",
		Short:   "Move this standalone station to MySQL and Redis, with every ticket",
		Long:    "Copies the ledger to an empty database, all or nothing. If it is interrupted, run it again.",
		Example: "  wicket servers move " + serverFlagsExample,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := app.MoveToServers(cmd.Context(), c.dataDir, servers, longTimeoutOptions); err != nil {
				return err
			}
			printMessage(cmd, "This station is on the servers, and others can `wicket join` it. "+
				"From now on, back the ledger up with mysqldump.")
			return nil
		},
	}
	addServerFlags(command, &servers)
	markFlagsRequired(command, "mysql", "redis")
	return command
}
