package station

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The ledger erases a name's index rows by computing its words again, so these results must never change.
func TestSplitNameWords_StoredForm(t *testing.T) {
	for name, expected := range map[string]string{
		"Zoë O’Brien-Müller": "muller obrien zoe",
		"Jose\u0301 ŁUKASZ":  "jose lukasz",
		"Søren Straße":       "soren strasse",
		"Иван Петров":        "ivan petrov",
		"张三 Ｓａｎ":             "san 三 张",
	} {
		require.Equal(t, expected, strings.Join(SplitNameWords(name), " "))
	}
}

func TestListPhoneForms_CountryCodes(t *testing.T) {
	for typed, stored := range map[string]string{
		"07700900123":     "447700900123",
		"447700900123":    "07700900123",
		"13800138000":     "008613800138000",
		"008613800138000": "13800138000",
	} {
		require.Contains(t, ListPhoneForms(typed), stored)
	}
	require.Equal(t, []string{"1234"}, ListPhoneForms("1234"))
}
