package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestAcquireWebhook_ExpiredLeasePassesOn(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		ctx := t.Context()
		first := storage.WebhookLease{Webhook: 1, Holder: 10}
		second := storage.WebhookLease{Webhook: 1, Holder: 20}
		require.NoError(t, l.CreateWebhook(ctx, 1, storage.WebhookTarget{URL: "url", Secret: "secret"}))
		_, err := l.AcquireWebhook(ctx, first, storage.MaxWebhookDelay)
		require.NoError(t, err)
		_, err = l.AcquireWebhook(ctx, second, storage.MaxWebhookDelay)
		require.ErrorIs(t, err, storage.ErrLeaseUnavailable)

		// The first holder saves its position, and its lease runs out.
		position := storage.WebhookPosition{Cursor: station.Cursor{7: 3}, LastEventID: "7-9"}
		progress := storage.WebhookProgress{Position: position, DueIn: -time.Minute}
		require.NoError(t, l.SaveWebhookProgress(ctx, first, progress))
		actual, err := l.AcquireWebhook(ctx, second, storage.MaxWebhookDelay)
		require.NoError(t, err)
		require.Equal(t, storage.WebhookTarget{URL: "url", Secret: "secret", Position: position}, actual)
		require.ErrorIs(t, l.SaveWebhookProgress(ctx, first, progress), storage.ErrLeaseUnavailable)

		// A time this far ahead is what a server's clock leaves behind when it is set back.
		progress.DueIn = 24 * time.Hour
		require.NoError(t, l.SaveWebhookProgress(ctx, second, progress))
		_, err = l.AcquireWebhook(ctx, first, storage.MaxWebhookDelay)
		require.NoError(t, err)
	})
}
