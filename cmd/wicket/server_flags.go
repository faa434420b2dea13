package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
)

const serverFlagsExample = "--mysql 'user:pass@tcp(host:3306)/wicket' --redis redis://host:6379"

func addServerFlags(command *cobra.Command, servers *app.Servers) {
	addMySQLFlags(command, servers)
	command.Flags().StringVar(&servers.Redis, "redis", "", "Redis, as redis://host:6379")
	command.Flags().Var((*absolutePath)(&servers.RedisPasswordFile), "redis-password-file",
		"a file with Redis's password; or set $"+app.RedisPasswordEnv)
}

func addMySQLFlags(command *cobra.Command, servers *app.Servers) {
	command.Flags().StringVar(&servers.MySQL, "mysql", "", "the ledger, as user:password@tcp(host:3306)/database")
	command.Flags().Var((*absolutePath)(&servers.MySQLPasswordFile), "mysql-password-file",
		"a file with MySQL's password; or set $"+app.MySQLPasswordEnv)
}

// absolutePath is a pflag.Value for a path that is saved, and so must not depend on the working directory.
type absolutePath string

func (p *absolutePath) String() string { return string(*p) }

func (p *absolutePath) Type() string { return "file" }

func (p *absolutePath) Set(path string) error {
	resolved, err := filepath.Abs(path)
	if err != nil {
		return fmt.Errorf("resolve path: %w", err)
	}
	*p = absolutePath(resolved)
	return nil
}
