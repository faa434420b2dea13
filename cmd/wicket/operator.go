package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// operatorUpdate changes operator according to the input of cmd.
type operatorUpdate func(cmd *cobra.Command, operator *station.Operator) error

func (c *cli) newOperatorCommand() *cobra.Command {
	add := &cobra.Command{
		Use:     "add ID",
		Short:   "Add a clerk or a supervisor. The PIN is asked for, or read from standard input",
		Example: `  wicket operator add 07 --name "Clerk 07"`,
		Args:    cobra.ExactArgs(1),
		RunE:    c.withApp(c.addOperator),
	}
	addOperatorFlags(add, station.RoleClerk)

	set := c.newOperatorUpdateCommand("set", "Change an operator's name or role", applyOperatorFlags)
	addOperatorFlags(set, "")
	set.MarkFlagsOneRequired("name", "role")

	return newParentCommand("operator", "Manage the clerks and supervisors",
		add,
		set,
		c.newDocumentCommand("list", "List the operators", cobra.NoArgs, loadOperatorList),
		c.newOperatorUpdateCommand("pin", "Give an operator a new PIN", c.changePIN),
		c.newOperatorUpdateCommand("disable", "Stop an operator from signing in", setDisabled(true)),
		c.newOperatorUpdateCommand("enable", "Let an operator sign in again", setDisabled(false)),
	)
}

func addOperatorFlags(command *cobra.Command, defaultRole station.Role) {
	command.Flags().String("name", "", "the name that screens show")
	command.Flags().String("role", string(defaultRole), "clerk or supervisor")
}

func (c *cli) newOperatorUpdateCommand(name, short string, update operatorUpdate) *cobra.Command {
	return &cobra.Command{
		Use:   name + " ID",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			applyUpdate := func(operator *station.Operator) error { return update(cmd, operator) }
			return application.Admin.UpdateOperator(cmd.Context(), getShellActor(), args[0], applyUpdate)
		}),
	}
}

func (c *cli) addOperator(cmd *cobra.Command, application *app.App, args []string) error {
	pin, err := c.readPIN(cmd)
	if err != nil {
		return err
	}
	operator := station.Operator{
		ID: args[0], Name: getStringFlag(cmd, "name"), Role: station.Role(getStringFlag(cmd, "role")),
	}
	return application.Admin.AddOperator(cmd.Context(), getShellActor(), operator, pin)
}

func applyOperatorFlags(cmd *cobra.Command, operator *station.Operator) error {
	if cmd.Flags().Changed("name") {
		operator.Name = getStringFlag(cmd, "name")
	}
	if cmd.Flags().Changed("role") {
		operator.Role = station.Role(getStringFlag(cmd, "role"))
	}
	return nil
}

func (c *cli) changePIN(cmd *cobra.Command, operator *station.Operator) error {
	pin, err := c.readPIN(cmd)
	if err != nil {
		return err
	}
	return operator.SetPIN(pin)
}

func setDisabled(isDisabled bool) operatorUpdate {
	return func(_ *cobra.Command, operator *station.Operator) error {
		operator.Disabled = isDisabled
		return nil
	}
}

func loadOperatorList(_ *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
	return tabular.NewListDocument(reportview.BuildOperatorTable(application.Client.Catalog())), nil
}
