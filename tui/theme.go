package tui

import (
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// theme is the look of each style.
type theme [styleCount]ansi.Style

// newTheme suits the terminal's background and colours. Colour only ever adds
// to words and marks, so nothing is lost without it.
func newTheme(dark bool, profile colorprofile.Profile) theme {
	var none ansi.Style
	styles := theme{
		StyleDim:         none.Faint(),
		StyleStrong:      none.Bold(),
		StyleAccent:      none.Bold(),
		StyleWarning:     none.Bold(),
		StyleError:       none.Bold(),
		StyleSelected:    none.Reverse(true),
		StyleBannerOK:    none.Bold(),
		StyleBannerError: none.Bold().Reverse(true),
	}
	if profile < colorprofile.ANSI {
		return styles
	}
	pick := lipgloss.LightDark(dark)
	styles[StyleQRCode] = none.ForegroundColor(ansi.Black).BackgroundColor(ansi.BrightWhite)
	if profile == colorprofile.ANSI {
		styles[StyleAccent] = none.Bold().ForegroundColor(pick(ansi.Blue, ansi.Cyan))
		styles[StyleSuccess] = none.ForegroundColor(ansi.Green)
		styles[StyleWarning] = none.Bold().ForegroundColor(pick(ansi.Magenta, ansi.Yellow))
		styles[StyleError] = none.Bold().ForegroundColor(ansi.Red)
		styles[StyleBannerOK] = none.ForegroundColor(ansi.Black).BackgroundColor(ansi.Green)
		styles[StyleBannerError] = none.Bold().ForegroundColor(ansi.BrightWhite).BackgroundColor(ansi.Red)
		return styles
	}
	foreground := func(onLight, onDark ansi.IndexedColor) ansi.Style {
		return none.ForegroundColor(pick(onLight, onDark))
	}
	styles[StyleDim] = foreground(241, 247)
	styles[StyleAccent] = foreground(25, 75).Bold()
	styles[StyleSuccess] = foreground(28, 78)
	styles[StyleWarning] = foreground(130, 214).Bold()
	styles[StyleError] = foreground(160, 203).Bold()
	styles[StyleSelected] = foreground(
		16,
		231,
	).Bold().BackgroundColor(
		pick(ansi.IndexedColor(153), ansi.IndexedColor(24)),
	)
	styles[StyleBannerOK] = foreground(231, 231).Bold().BackgroundColor(ansi.IndexedColor(28))
	styles[StyleBannerError] = foreground(231, 231).Bold().BackgroundColor(ansi.IndexedColor(124))
	styles[StyleQRCode] = foreground(16, 16).BackgroundColor(ansi.IndexedColor(231))
	return styles
}
