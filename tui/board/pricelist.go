package board

import (
	"context"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// itemPage describes the page of one kind of item of the price list.
type itemPage[ID ~string, D station.Definition[ID]] struct {
	title      string // of the form; translated
	buildTable func(*catalog.Catalog) tabular.Table
	listItems  func(*catalog.Prices) []D
	// buildFields returns the form's fields after the ID and the names. For a new item, its argument is zero.
	buildFields func(D) []*tui.Field
	// save gets the values of those fields.
	save   func(ctx context.Context, actor station.Actor, item admin.ItemChange, values []string) error
	remove func(context.Context, station.Actor, ID) error
}

func (b *Board) newItemList[ID ~string, D station.Definition[ID]](page itemPage[ID, D]) screen {
	addItem := func() tea.Cmd { return b.openItemForm(page, *new(D)) }
	return &list[D]{
		board:        b,
		pollInterval: fastPollInterval,
		emptyText:    i18n.Key("There are none yet. Press a to add one."),
		fetch: func(context.Context, listQuery) (tabular.Document, []D, error) {
			snapshot := b.catalog()
			return tabular.NewListDocument(page.buildTable(snapshot)), page.listItems(&snapshot.Prices), nil
		},
		buildItemKeyMap: func(definition D) tui.KeyMap {
			id := definition.GetItem().ID
			remove := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
				return page.remove(ctx, actor, id)
			})
			confirmRemoval := func() tea.Cmd {
				return b.openConfirmation(string(id), remove, b.T("Stop offering this? Past orders keep it."))
			}
			return tui.KeyMap{
				tui.Bind("edit", func() tea.Cmd { return b.openItemForm(page, definition) }, "enter"),
				tui.Bind("remove", confirmRemoval, "x"),
			}
		},
		staticKeys: tui.KeyMap{tui.Bind("add", addItem, "a")},
	}
}

func (b *Board) openItemForm[ID ~string, D station.Definition[ID]](page itemPage[ID, D], definition D) tea.Cmd {
	item := definition.GetItem()
	fields := []*tui.Field{
		newPrefilledField(i18n.Key("Short name"), string(item.ID)),
		newPrefilledField(i18n.Key("Name in English"), item.Names.English),
		newPrefilledField(i18n.Key("Name in Chinese"), item.Names.Chinese),
	}
	itemFieldCount := len(fields)
	save := func(ctx context.Context, actor station.Actor, values []string) error {
		change := admin.ItemChange{ID: values[0], EnglishName: &values[1], ChineseName: &values[2]}
		return page.save(ctx, actor, change, values[itemFieldCount:])
	}
	return b.openForm(page.title, b.newConfirmableSubmitFunc(page.title, save),
		append(fields, page.buildFields(definition)...)...)
}

// newOptionalField returns a field that has *value, formatted, or is empty with hint if value is nil.
func newOptionalField[T any](label, hint string, value *T, format func(T) string) *tui.Field {
	field := &tui.Field{Label: label, Placeholder: hint, NormalizeWidth: true}
	if value != nil {
		field.SetValue(format(*value))
	}
	return field
}

// newYesNoField returns an empty field that shows value, which parseYesNo keeps while it stays empty.
func (b *Board) newYesNoField(label string, value bool) *tui.Field {
	current := b.Translate(string(reportview.FormatYesNo(value)))
	return &tui.Field{Label: label, Placeholder: b.T("%s (type y or n)", current), NormalizeWidth: true}
}

// parseYesNo returns nil for an empty text, which keeps the stored value.
func parseYesNo(text string) (value *bool, err error) {
	switch station.NormalizeName(text) {
	case "":
	case "y", "yes", "是":
		value = new(true)
	case "n", "no", "否":
		value = new(false)
	default:
		err = station.Errorf(station.CodeInvalid, "%q is neither yes nor no; type y or n", text)
	}
	return value, err
}

// omitZero returns nil for the zero value, and otherwise a pointer to value.
func omitZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func (b *Board) newFareTypeList() screen {
	return b.newItemList(itemPage[station.FareType, station.FareTypeDefinition]{
		title:      b.T("Fare type"),
		buildTable: reportview.BuildFareTypeTable,
		listItems:  func(prices *catalog.Prices) []station.FareTypeDefinition { return prices.FareTypes },
		buildFields: func(fareType station.FareTypeDefinition) []*tui.Field {
			return []*tui.Field{
				newOptionalField(i18n.Key("Percent"), b.T("of the full fare"), fareType.Percent, station.Rate.String),
				newOptionalField(i18n.Key("Price"), b.T("in place of a percentage"), fareType.Price, b.formatMoney),
				b.newYesNoField(i18n.Key("Seat"), !fareType.Seatless),
				newOptionalField(i18n.Key("Limit"), b.T("the most on one bus"), omitZero(fareType.Limit), strconv.Itoa),
			}
		},
		save: func(ctx context.Context, actor station.Actor, item admin.ItemChange, values []string) error {
			takesSeat, err := parseYesNo(values[2])
			if err != nil {
				return err
			}
			return b.admin.SetFareType(ctx, actor, admin.FareTypeChange{
				ItemChange: item, Percent: &values[0], Price: &values[1], TakesSeat: takesSeat, Limit: &values[3],
			})
		},
		remove: b.admin.RemoveFareType,
	})
}

func (b *Board) newExtraList() screen {
	return b.newItemList(itemPage[station.ExtraID, station.ExtraDefinition]{
		title:      b.T("Extra"),
		buildTable: reportview.BuildExtraTable,
		listItems:  func(prices *catalog.Prices) []station.ExtraDefinition { return prices.Extras },
		buildFields: func(extra station.ExtraDefinition) []*tui.Field {
			return []*tui.Field{
				newOptionalField(i18n.Key("Price"), "", omitZero(extra.Price), b.formatMoney),
				b.newYesNoField(i18n.Key("Refundable"), !extra.NonRefundable),
				b.newYesNoField(i18n.Key("Carrier's revenue"), extra.ForCarrier),
				b.newYesNoField(i18n.Key("On every ticket"), extra.Automatic),
				b.newStopField(i18n.Key("Only from"), extra.Stop),
				newOptionalField(i18n.Key("Tax rate"), b.T("as on fares"), extra.TaxRate, station.Rate.String),
			}
		},
		save:   b.saveExtra,
		remove: b.admin.RemoveExtra,
	})
}

func (b *Board) saveExtra(
	ctx context.Context,
	actor station.Actor,
	item admin.ItemChange,
	values []string,
) (err error) {
	change := admin.ExtraChange{ItemChange: item, Price: &values[0], Stop: &values[4], TaxPercent: &values[5]}
	var isForCarrier *bool
	for i, target := range []**bool{&change.IsRefundable, &isForCarrier, &change.IsAutomatic} {
		*target, err = parseYesNo(values[1+i])
		if err != nil {
			return err
		}
	}
	if isForCarrier != nil {
		change.Revenue = new(station.FormatRevenue(*isForCarrier))
	}
	return b.admin.SetExtra(ctx, actor, change)
}

func (b *Board) newMethodList() screen {
	return b.newItemList(itemPage[station.PaymentMethod, station.MethodDefinition]{
		title:      b.T("Payment"),
		buildTable: reportview.BuildMethodTable,
		listItems:  func(prices *catalog.Prices) []station.MethodDefinition { return prices.Methods },
		buildFields: func(method station.MethodDefinition) []*tui.Field {
			return []*tui.Field{b.newYesNoField(i18n.Key("Needs reference"), method.NeedsReference)}
		},
		save: func(ctx context.Context, actor station.Actor, item admin.ItemChange, values []string) error {
			needsReference, err := parseYesNo(values[0])
			if err != nil {
				return err
			}
			return b.admin.SetMethod(ctx, actor, admin.MethodChange{ItemChange: item, NeedsReference: needsReference})
		},
		remove: b.admin.RemoveMethod,
	})
}
