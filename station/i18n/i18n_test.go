package i18n

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestFromLocale_ChoosesLanguage(t *testing.T) {
	for _, test := range []struct {
		env      map[string]string
		expected Language
	}{
		{nil, English},
		{map[string]string{"LANG": "zh_CN.UTF-8"}, Chinese},
		{map[string]string{"LANG": "de_DE.UTF-8"}, English},
		{map[string]string{"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, English},
		{map[string]string{"LC_ALL": "en_GB", "WICKET_LANG": "ZH"}, Chinese},
	} {
		actual := FromLocale(func(name string) string { return test.env[name] })
		require.Equal(t, test.expected, actual, "environment: %v", test.env)
	}
}

func TestTranslateError_TranslatesNestedErrors(t *testing.T) {
	_, inner := station.ParseSeat("x")
	outer := &station.Error{Code: station.CodeInvalid, Format: "%v / %s", Args: []any{inner, station.MethodCash}}
	err := fmt.Errorf("seats.csv: %w", outer)
	require.Equal(t, `seats.csv: "x" 不是座位号；请输入号码，如 17 / 现金`, Chinese.TranslateError(err))
	require.Equal(t, err.Error(), English.TranslateError(err))
}

func TestFormatDate_BothLanguages(t *testing.T) {
	require.Equal(t, "Sat 2 Jan", English.FormatDate(20270102))
	require.Equal(t, "1月2日 周六", Chinese.FormatDate(20270102))
}
