package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
)

// No terminal runs in this test, so nothing connects to any of its URLs.
func TestWebhook_AddListAndRemove(t *testing.T) {
	t.Parallel()
	wicket := newInProcessRunner(t, newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable()).dataDir)
	const url = "https://shop.example/private-path"
	wicket.requireFailure(t, "has no token", "webhook", "add", "shop", url)
	wicket.requireSuccess(t, "wk_", "token", "add", "shop")
	wicket.requireFailure(t, "in the clear", "webhook", "add", "shop", "http://shop.example/")

	secret, err := wicket("webhook", "add", "shop", url)
	require.NoError(t, err)
	require.Regexp(t, `^whsec_[A-Za-z0-9+/]{43}=\n$`, secret)
	for _, args := range [][]string{{"webhook", "list"}, {"webhook", "list", "--json"}, {"report", "log"}} {
		output, err := wicket(args...)
		require.NoError(t, err, output)
		require.Contains(t, output, "shop.example", args)
		require.NotRegexp(t, "whsec_|private-path", output, args)
	}

	wicket.requireSuccess(t, "", "webhook", "remove", "shop")
	wicket.requireFailure(t, "has no webhook", "webhook", "remove", "shop")
	wicket.requireSuccess(t, "[]", "webhook", "list", "--json")
}
