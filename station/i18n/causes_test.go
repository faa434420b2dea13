package i18n

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestTranslateError_SystemCause(t *testing.T) {
	const refused = "list tables: dial tcp 127.0.0.1:3306: connect: connection refused"
	for _, cause := range []any{refused, errors.New(refused)} {
		err := station.Errorf(station.CodeInvalid, "[%v]", cause)
		require.Equal(t, "[127.0.0.1:3306 连接被拒绝]", Chinese.TranslateError(err))
		require.Equal(t, "["+refused+"]", English.TranslateError(err))
	}
}
