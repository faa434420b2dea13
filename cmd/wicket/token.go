package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

func (c *cli) newTokenCommand() *cobra.Command {
	add := &cobra.Command{
		Use:   "add NAME",
		Short: "Make a token for a seller, and print it. It cannot be shown again",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(addToken),
	}
	add.Flags().String("carrier", "", "make a token that only reads this carrier's orders")
	list := &cobra.Command{
		Use:   "list",
		Short: "List the tokens' sellers",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(listTokens),
	}
	revoke := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Revoke all of a seller's tokens",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(revokeTokens),
	}
	return newParentCommand("token", "Manage the API's tokens", add, list, revoke)
}

func addToken(cmd *cobra.Command, application *app.App, args []string) error {
	terminal, err := application.GetTerminal()
	if err != nil {
		return err
	}
	carrier := getStringFlag(cmd, "carrier")
	secret, err := application.Admin.AddToken(cmd.Context(), getShellActor(), terminal, args[0], carrier)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
	return station.WrapError("print token", err)
}

func listTokens(cmd *cobra.Command, application *app.App, _ []string) error {
	snapshot := application.Client.Catalog()
	tokens := slices.SortedFunc(maps.Values(snapshot.Tokens), func(a, b station.Token) int {
		return a.Added.Compare(b.Added)
	})
	rows := [][]string{{"Seller", "Good at", "Carrier", "Added"}}
	for _, token := range tokens {
		scope := "every channel"
		if token.Terminal != 0 {
			scope = snapshot.Terminal(token.Terminal).Name
		}
		rows = append(rows, []string{token.Seller, scope, token.Carrier, snapshot.FormatTime(token.Added)})
	}
	return printTable(cmd, rows)
}

func revokeTokens(cmd *cobra.Command, application *app.App, args []string) error {
	return application.Admin.RevokeTokens(cmd.Context(), getShellActor(), args[0])
}
