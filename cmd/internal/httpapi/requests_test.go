package httpapi

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestRequestAmounts_PlainDecimal(t *testing.T) {
	dong := station.Currency{Code: "VND"}
	payment, err := Payment{Method: "cash", Amount: "20.000"}.parse(dong)
	require.NoError(t, err)
	require.Equal(t, station.Money(20), payment.Amount)

	_, err = (&RefundRequest{MaxFee: "20,000"}).Parse(dong)
	require.Equal(t, station.CodeInvalid, station.GetErrorCode(err))
}
