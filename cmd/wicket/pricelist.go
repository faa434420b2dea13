package main

import (
	"context"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// getChangedString returns the value of the flag name, or nil if it was not given.
func getChangedString(cmd *cobra.Command, name string) *string {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return new(getStringFlag(cmd, name))
}

// getChangedBool is getChangedString for a boolean flag.
func getChangedBool(cmd *cobra.Command, name string) *bool {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return new(getBoolFlag(cmd, name))
}

// setItemFunc stores item, with the other flags of cmd.
type setItemFunc func(cmd *cobra.Command, service *admin.Service, actor station.Actor, item admin.ItemChange) error

// newSetItemCommand returns the command that defines or changes an item of the price list.
func (c *cli) newSetItemCommand(short, example string, set setItemFunc) *cobra.Command {
	command := addYesFlag(&cobra.Command{
		Use:     "set ID",
		Short:   short + ". A flag that is left out keeps its value",
		Example: example,
		Args:    cobra.ExactArgs(1),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			item := admin.ItemChange{
				ID:          args[0],
				EnglishName: getChangedString(cmd, "name"),
				ChineseName: getChangedString(cmd, "name-zh"),
			}
			return c.applyOrConfirm(cmd, func(actor station.Actor) error {
				return set(cmd, application.Admin, actor, item)
			})
		}),
	})
	command.Flags().String("name", "", "its name in English (default its ID)")
	command.Flags().String("name-zh", "", "its name in Chinese")
	return command
}

// newItemCommand returns the parent of set, and of the commands that list and remove the same kind of item.
func (c *cli) newItemCommand[ID ~string](
	use, short string, set *cobra.Command, buildTable func(*catalog.Catalog) tabular.Table,
	remove func(*admin.Service, context.Context, station.Actor, ID) error,
) *cobra.Command {
	loadList := func(_ *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
		return tabular.NewListDocument(buildTable(application.Client.Catalog())), nil
	}
	return newParentCommand(use, short, set,
		c.newDocumentCommand("list", "List those that are offered", cobra.NoArgs, loadList),
		&cobra.Command{
			Use:   "remove ID",
			Short: "Stop offering one. Past orders keep it",
			Args:  cobra.ExactArgs(1),
			RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
				return remove(application.Admin, cmd.Context(), getShellActor(), ID(args[0]))
			}),
		},
	)
}

func (c *cli) newFareTypeCommand() *cobra.Command {
	set := c.newSetItemCommand("Define or change a fare type",
		"  wicket fare-type set student --percent 75 --name Student --limit 10\n"+
			"  wicket fare-type set infant --price 5.00 --seat=false",
		func(cmd *cobra.Command, service *admin.Service, actor station.Actor, item admin.ItemChange) error {
			return service.SetFareType(cmd.Context(), actor, admin.FareTypeChange{
				ItemChange: item,
				Percent:    getChangedString(cmd, "percent"),
				Price:      getChangedString(cmd, "price"),
				Limit:      getChangedString(cmd, "limit"),
				TakesSeat:  getChangedBool(cmd, "seat"),
			})
		})
	flags := set.Flags()
	flags.String("percent", "", "its share of the full fare")
	flags.String("price", "", "its fixed price, in place of a percentage")
	flags.String("limit", "", "the most tickets of this type on one bus; 0 for no limit")
	flags.Bool("seat", true, "whether it takes a seat")
	return c.newItemCommand("fare-type", "Define fare types, such as student or senior", set,
		reportview.BuildFareTypeTable, (*admin.Service).RemoveFareType)
}

func (c *cli) newExtraCommand() *cobra.Command {
	set := c.newSetItemCommand("Define or change an extra or a fee",
		"  wicket extra set luggage --price 10.00 --revenue carrier\n"+
			"  wicket extra set station_fee --price 2.00 --automatic --refundable=false",
		func(cmd *cobra.Command, service *admin.Service, actor station.Actor, item admin.ItemChange) error {
			return service.SetExtra(cmd.Context(), actor, admin.ExtraChange{
				ItemChange:   item,
				Price:        getChangedString(cmd, "price"),
				TaxPercent:   getChangedString(cmd, "tax-percent"),
				Revenue:      getChangedString(cmd, "revenue"),
				Stop:         getChangedString(cmd, "stop"),
				IsRefundable: getChangedBool(cmd, "refundable"),
				IsAutomatic:  getChangedBool(cmd, "automatic"),
			})
		})
	flags := set.Flags()
	flags.String("price", "", "the price of one")
	flags.String("tax-percent", "", "the tax that the price includes (default the rule tax_percent)")
	flags.String("revenue", station.FormatRevenue(false), "whose revenue it is: station or carrier")
	flags.String("stop", "", "add the fee only to tickets from this stop")
	flags.Bool("refundable", true, "whether a refund pays it back")
	flags.Bool("automatic", false, "make it a fee that is added to every ticket with a fare")
	return c.newItemCommand("extra", "Define extras and fees, such as luggage or a station fee", set,
		reportview.BuildExtraTable, (*admin.Service).RemoveExtra)
}

func (c *cli) newPaymentMethodCommand() *cobra.Command {
	set := c.newSetItemCommand("Define or change a payment method",
		"  wicket payment-method set alipay --name Alipay --needs-reference",
		func(cmd *cobra.Command, service *admin.Service, actor station.Actor, item admin.ItemChange) error {
			change := admin.MethodChange{ItemChange: item, NeedsReference: getChangedBool(cmd, "needs-reference")}
			return service.SetMethod(cmd.Context(), actor, change)
		})
	set.Flags().Bool("needs-reference", false, "refuse a payment without the number of its transaction")
	return c.newItemCommand("payment-method", "Name the ways to pay", set,
		reportview.BuildMethodTable, (*admin.Service).RemoveMethod)
}
