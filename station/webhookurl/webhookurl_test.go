package webhookurl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station/webhookurl"
)

func TestParse_AcceptsHTTPSAndLoopback(t *testing.T) {
	for _, text := range []string{
		"https://shop.example/wicket?key=1", " HTTPS://shop.example:8443 ", "http://127.0.0.1:9000/events",
		"http://LOCALHOST/", "http://[::1]:9000",
	} {
		_, err := webhookurl.Parse(text)
		require.NoError(t, err, text)
	}
}

func TestParse_RejectsWithoutRepeatingCredential(t *testing.T) {
	for text, expected := range map[string]string{
		"http://shop.example/hunter2":                          "in the clear",
		"http://192.0.2.1/hunter2":                             "in the clear",
		"http://127.0.0.1.example/hunter2":                     "in the clear",
		"http://localhost:hunter2@shop.example":                "in the clear",
		"shop.example/hunter2":                                 "not a webhook's URL",
		"ftp://shop.example/hunter2":                           "not a webhook's URL",
		"https:///hunter2":                                     "not a webhook's URL",
		"https://shop.example:99999/hunter2":                   "not a webhook's URL",
		"https://shop example/hunter2":                         "not a webhook's URL",
		"https://a.example/" + strings.Repeat("hunter2", 1000): "at most",
	} {
		_, err := webhookurl.Parse(text)
		require.ErrorContains(t, err, expected, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
