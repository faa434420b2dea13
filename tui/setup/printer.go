package setup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/printer"
)

// printerKinds are the choices of promptPrinterKind, in order.
var printerKinds = []printer.Kind{printer.KindNone, printer.KindTCP, printer.KindDevice, printer.KindQueue}

// PromptPrinter asks for the printer, starting from settings, until the user accepts its test page or chooses none.
func (w Wizard) PromptPrinter(
	ctx context.Context, settings printer.Settings, printTestPage func(context.Context, printer.Settings) error,
) (printer.Settings, error) {
	for {
		kind, err := w.promptPrinterKind(ctx)
		if err != nil {
			return settings, err
		}
		if kind != settings.Kind {
			settings.Target = ""
		}
		settings.Kind = kind
		if kind == printer.KindNone {
			return settings, nil
		}
		err = w.promptUntilTestPageAccepted(ctx, &settings, printTestPage)
		if !errors.Is(err, ErrBack) {
			return settings, err
		}
	}
}

func (w Wizard) promptPrinterKind(ctx context.Context) (printer.Kind, error) {
	index, err := w.promptOption(ctx, w.T("The printer"), w.T("Where do this window's tickets come out?"),
		w.T("Nowhere yet: show them on the screen"),
		w.T("A receipt printer on the network"),
		w.T("A receipt printer on a USB or serial port"),
		w.T("A print queue of this machine"))
	return printerKinds[index], err
}

func (w Wizard) promptUntilTestPageAccepted(
	ctx context.Context, settings *printer.Settings, printTestPage func(context.Context, printer.Settings) error,
) error {
	for {
		if err := w.promptPrinterDetails(ctx, settings, printTestPage); err != nil {
			return err
		}
		index, err := w.promptOption(ctx, w.T("The test page"),
			w.T("Do the digits fill exactly one line, and can you read the names?"),
			w.T("Yes, keep this printer"), w.T("No, change the settings"))
		if err != nil || index == 0 {
			return err
		}
	}
}

// printerForm is the fields of a printer's settings.
type printerForm struct{ target, paperWidth, columns, charset, drawer *tui.Field }

// promptPrinterDetails updates settings once a test page has been sent with the answers.
func (w Wizard) promptPrinterDetails(
	ctx context.Context, settings *printer.Settings, printTestPage func(context.Context, printer.Settings) error,
) error {
	p := w.newPage(w.T("The printer"), w.T("After the last answer, Wicket prints a test page."))
	var form printerForm
	switch settings.Kind {
	case printer.KindTCP:
		form.target = p.addField(
			i18n.Key("Address"),
			w.T("Such as 192.0.2.10. Add the port unless it is 9100."),
			settings.Target,
		)
	case printer.KindDevice:
		form.target = p.addField(i18n.Key("Device file"), "", cmp.Or(settings.Target, "/dev/usb/lp0"))
	default:
		form.target = p.addField(i18n.Key("Print queue"), w.T("Leave it empty for the default one."), settings.Target)
	}
	form.paperWidth = p.addField(i18n.Key("Paper (mm)"), "", strconv.Itoa(settings.PaperWidthMM))
	form.columns = p.addField(i18n.Key("Columns"), "", "")
	form.columns.Placeholder = w.T("48, or 32 on 58 mm; some printers have 42")
	if settings.Columns != 0 {
		form.columns.SetValue(strconv.Itoa(settings.Columns))
	}
	if settings.IsESCPOS() {
		form.charset = p.addField(i18n.Key("Character set"), "", string(settings.Charset))
		form.drawer = p.addField(
			i18n.Key("Cash drawer (y/n)"),
			"",
			map[bool]string{true: "y", false: "n"}[settings.HasDrawer],
		)
	}
	p.canGoBack = true
	p.submit = func(ctx context.Context) error {
		answered, err := form.parseSettings(*settings)
		if err != nil {
			return err
		}
		if err := printTestPage(ctx, answered); err != nil {
			return err
		}
		*settings = answered
		return nil
	}
	return p.run(ctx)
}

// parseSettings returns settings with the form's answers.
func (f printerForm) parseSettings(settings printer.Settings) (printer.Settings, error) {
	var paperErr, columnsErr error
	settings.Target = strings.TrimSpace(f.target.Value())
	settings.PaperWidthMM, paperErr = strconv.Atoi(f.paperWidth.Value())
	settings.Columns, columnsErr = strconv.Atoi(cmp.Or(f.columns.Value(), "0"))
	if paperErr != nil || columnsErr != nil {
		return settings, station.Errorf(station.CodeInvalid, "the paper's width and the columns are whole numbers")
	}
	if settings.Target == "" && settings.IsESCPOS() {
		return settings, station.Errorf(station.CodeInvalid, "type where the printer is, or press Esc to go back")
	}
	if settings.IsESCPOS() {
		settings.Charset = printer.Charset(strings.ToLower(f.charset.Value()))
		answer := strings.ToLower(f.drawer.Value())
		settings.HasDrawer = slices.Contains([]string{"y", "yes", "是"}, answer)
		if !settings.HasDrawer && !slices.Contains([]string{"", "n", "no", "否"}, answer) {
			return settings, station.Errorf(station.CodeInvalid,
				"type y if a cash drawer is plugged into the printer, and otherwise n")
		}
	}
	return settings, settings.Normalize()
}
