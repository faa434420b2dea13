package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
)

func TestParsePaymentFlag_TypedAmount(t *testing.T) {
	actual, err := parsePaymentFlag(station.Currency{Code: "VND"}, "card:20.000:A7")
	require.NoError(t, err)
	require.Equal(t, httpapi.Payment{Method: "card", Amount: "20000", Reference: "A7"}, actual)

	_, err = parsePaymentFlag(station.Currency{Code: "EUR", Digits: 2}, "cash:20.000")
	require.ErrorContains(t, err, "thousands or decimals")
}
