package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
)

func (c *cli) newRulesCommand() *cobra.Command {
	command := addJSONFlag(&cobra.Command{
		Use:   "rules",
		Short: "List the rules of the group or of a carrier, or change one",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(listRules),
	})
	command.Flags().String("carrier", "", "list this carrier's terms")

	set := addYesFlag(&cobra.Command{
		Use:   "set RULE VALUE",
		Short: "Change a rule on every terminal",
		Example: `  wicket rules set refund_early_percent 5
  wicket rules set commission_percent 7.5 --carrier "Blue Coach"`,
		Args: cobra.ExactArgs(2),
		RunE: c.withApp(c.setRule),
	})
	set.Flags().String("carrier", "", "change it only for this carrier")

	clearValue := &cobra.Command{
		Use:   "clear RULE",
		Short: "Return a carrier to the group's value of a rule",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(clearCarrierRule),
	}
	clearValue.Flags().String("carrier", "", "the carrier")
	markFlagsRequired(clearValue, "carrier")

	command.AddCommand(set, clearValue)
	return command
}

func listCarrierRules(cmd *cobra.Command, application *app.App, name string) error {
	carrier, err := application.Queries.ResolveCarrier(cmd.Context(), name)
	if err != nil {
		return err
	}
	snapshot := application.Client.Catalog()
	rows := [][]string{{"Rule", "Value", "Set for", "Meaning"}}
	for _, setting := range snapshot.ListCarrierSettings(carrier) {
		source := "group"
		if setting.IsOwn {
			source = "carrier"
		}
		rows = append(rows, []string{setting.Name, setting.Value(), source, setting.Meaning})
	}
	return printResult(cmd, snapshot.GetCarrierRules(carrier), rows)
}

func clearCarrierRule(cmd *cobra.Command, application *app.App, args []string) error {
	return application.Admin.ClearCarrierRule(cmd.Context(), getShellActor(), getStringFlag(cmd, "carrier"), args[0])
}

func listRules(cmd *cobra.Command, application *app.App, _ []string) error {
	if carrier := getStringFlag(cmd, "carrier"); carrier != "" {
		return listCarrierRules(cmd, application, carrier)
	}
	rules := application.Client.Catalog().Rules
	rows := [][]string{{"Rule", "Value", "Meaning"}}
	for _, setting := range rules.Settings() {
		rows = append(rows, []string{setting.Name, setting.Value(), setting.Meaning})
	}
	return printResult(cmd, rules, rows)
}

func (c *cli) setRule(cmd *cobra.Command, application *app.App, args []string) error {
	name, value := args[0], args[1]
	if cmd.Flags().Changed("carrier") { // An empty name must not change the whole group's rule.
		return c.applyOrConfirm(cmd, func(actor station.Actor) error {
			return application.Admin.SetCarrierRule(cmd.Context(), actor, getStringFlag(cmd, "carrier"), name, value)
		})
	}
	if err := c.confirmErasure(cmd, application.Client.Catalog(), name, value); err != nil {
		return err
	}
	return c.applyOrConfirm(cmd, func(actor station.Actor) error {
		return application.Admin.SetRule(cmd.Context(), actor, name, value)
	})
}

// confirmErasure prompts if setting the rule name to value would make running terminals delete data.
func (c *cli) confirmErasure(cmd *cobra.Command, snapshot *catalog.Catalog, name, value string) error {
	warning, err := snapshot.Rules.CheckErasure(name, value, snapshot.Group.Currency)
	if warning == nil {
		return err
	}
	printMessage(cmd, "%s", c.language.TranslateError(warning))
	return confirm(cmd, "Go ahead?")
}
