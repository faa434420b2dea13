package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestSearch_ByWhatPassengersOffer(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	for _, backend := range []wickettest.Backend{wickettest.BackendSQLite, wickettest.BackendMySQL} {
		f := newEditionFixture(t, backend, "K1,A,C,9:00,11:00,20,9\nK2,A,C,10:00,12:00,20,9\n")
		require.NoError(t, f.AdminApp.Admin.SetRule(t.Context(), station.Actor{}, "real_name_routes", "K1"))
		require.NoError(t, f.kiosk.App.Client.RefreshCatalog(t.Context()))
		rides := f.listAvailability(editionDay.Add(-1))
		request := newRealNameSaleRequest(rides[0].Ride, "AB 123456")
		request.Passengers[0].Name = "Zoë Łukasz-Müller"
		request.Buyer = station.Buyer{Name: "张三丰", Phone: "+44 7700 900123"}
		request.Payments = []station.Payment{{Method: station.MethodCard, Reference: "Auth 77x"}}
		order := requireSale(t, f.kiosk, request)
		f.kiosk.MustSell(rides[1].Ride, 1)

		requireMatches := func(expected []station.OrderID, texts ...string) {
			t.Helper()
			for _, text := range texts {
				orders, err := f.kiosk.App.Queries.Search(t.Context(), text)
				require.NoError(t, err, text)
				var actual []station.OrderID
				for _, found := range orders {
					actual = append(actual, found.ID)
				}
				require.Equal(t, expected, actual, text)
			}
		}
		personalTexts := []string{"mull", "MULLER zoe", "lukasz", "三丰", "张", "07700 900123", "ab123456"}
		requireMatches([]station.OrderID{order.ID}, append(personalTexts, "auth 77X", "k1")...)
		requireMatches(nil, "zoe smith", "张 zoe", "ab123457", "07700 900124", "K3")

		_, err := f.AdminApp.Ledger.ErasePersonalData(t.Context(), editionDay, 10)
		require.NoError(t, err)
		requireMatches(nil, personalTexts...)
		stale, err := f.AdminApp.Ledger.FindOrders(
			t.Context(),
			station.OrderQuery{NameWords: []string{"zoe"}, Limit: 1},
		)
		require.NoError(t, err)
		require.Empty(t, stale, "the index keeps an erased name")
	}
}
