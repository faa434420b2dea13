package raster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/tui/printer/raster"
)

func TestMeasureRune_Columns(t *testing.T) {
	for r, expected := range map[rune]int{'A': 1, 'Ж': 1, '杭': 2, '\u0e48': 0, '\u200d': 0, '𠮷': 1} {
		require.Equal(t, expected, raster.MeasureRune(r), "%U", r)
	}
}

func TestDrawLine_EachCharacterHasItsOwnDots(t *testing.T) {
	textsByDots := map[string]string{}
	for _, text := range []string{" ", "?", "L", "Ł", "Ж", "杭", "ม", "ม่", "क", "ש"} {
		dots := string(raster.DrawLine(text, 2, false).Data)
		require.NotContains(t, textsByDots, dots, "%q looks like %q", text, textsByDots[dots])
		textsByDots[dots] = text
	}
}

func TestJoinLetters_Arabic(t *testing.T) {
	require.Equal(t, "\ufea3\ufee0\ufe90 A", raster.JoinLetters("حلب A"))
	require.Equal(t, "\ufeb3\ufefc\ufee1", raster.JoinLetters("سلام"))
}

func TestReorderVisually_KeepsNumbersLeftToRight(t *testing.T) {
	require.Equal(t, "12 \u05d1\u05d0", raster.ReorderVisually("\u05d0\u05d1 12"))
	require.Equal(t, "To \u05d1\u05d0", raster.ReorderVisually("To \u05d0\u05d1"))
}
