package main

import (
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
)

const paymentSyntax = "METHOD[:AMOUNT[:REFERENCE]]"

func addRideFlags(command *cobra.Command, departure, from, to *string, seats *[]string) {
	flags := command.Flags()
	flags.StringVar(departure, "departure", "", "an ID that 'wicket departures' lists")
	flags.StringVar(from, "from", "", "the ID of the stop to leave from, if not the usual one")
	flags.StringVar(to, "to", "", "the ID of the stop to go to")
	flags.StringSliceVar(seats, "seats", nil, "these seats or none, such as 17,18")
	markFlagsRequired(command, "departure")
}

// parsePaymentFlag parses text in paymentSyntax.
func parsePaymentFlag(currency station.Currency, text string) (httpapi.Payment, error) {
	method, amountText, reference := splitFlagValue(text)
	amount, err := normalizeAmount(currency, amountText)
	if err != nil {
		return httpapi.Payment{}, err
	}
	return httpapi.Payment{Method: method, Amount: amount, Reference: reference}, nil
}

// normalizeAmount converts a user's amount to the plain decimal of a request body. Empty text stays empty.
func normalizeAmount(currency station.Currency, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	amount, err := currency.Parse(text)
	if err != nil {
		return "", err
	}
	return currency.Format(amount), nil
}

// splitFlagValue splits text at its first two colons. A missing part is empty.
func splitFlagValue(text string) (first, second, third string) {
	first, remainder, _ := strings.Cut(text, ":")
	second, third, _ = strings.Cut(remainder, ":")
	return first, second, third
}
