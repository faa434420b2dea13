package pos

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/ticketing"
)

// Ledgers and journals store these fingerprints. If one changes, a retry that crosses an upgrade is rejected
// with key_reused. The expected values were computed by the first release and must never be regenerated.
func TestFingerprintRequest_Format1(t *testing.T) {
	const departure station.DepartureID = 2027020197128883400
	const order station.OrderID = 951234567890123456
	actor := station.Actor{Operator: "07", Seller: "web", Approver: "01"}
	cases := []struct {
		name     string
		kind     station.EntryKind
		request  any
		expected string
	}{
		{"empty sale", station.KindSale, ticketing.SaleRequest{}, "f26ce6036a991a02925afde9720a8271"},
		{
			"sale",
			station.KindSale,
			ticketing.SaleRequest{
				Actor:      actor,
				Key:        "k",
				Departure:  departure,
				From:       "A",
				To:         "B",
				Passengers: []ticketing.Passenger{{FareType: station.FareHalf, Name: "<李&>", ID: "X123"}, {}},
				Payments: []station.Payment{
					{Method: station.MethodCard, Amount: 4500, Reference: "r"},
					{Method: station.MethodCash},
				},
				Seats:  []station.Seat{5, 6},
				Hold:   "h",
				Buyer:  station.Buyer{Name: "B", Phone: "5550100"},
				Pickup: true,
			},
			"d140d1f7600fe43abb6d3f0d05b104db",
		},
		{
			"sale of extras",
			station.KindSale,
			ticketing.SaleRequest{Extras: []ticketing.ExtraRequest{{ID: "luggage", Count: 2}}},
			"3faf7e854b5da99376fc6b803076672e",
		},
		{
			"refund of extras", station.KindRefund, ticketing.RefundRequest{ExtraLines: []int{2}},
			"23565315968225babe99fe98f5d09c7f",
		},
		{
			"void of extras", station.KindVoid, ticketing.VoidRequest{ExtraLines: []int{2}},
			"02732f0160eb00a41363baf94dd70ee4",
		},
		{"empty refund", station.KindRefund, ticketing.RefundRequest{}, "5d32bc1223c78aa09b0ea4211b81e12b"},
		{
			"refund",
			station.KindRefund,
			ticketing.RefundRequest{
				Actor:   actor,
				Key:     "k",
				Order:   order,
				Tickets: []station.TicketNumber{12847},
				Method:  station.MethodCash,
				MaxFee:  new(station.Money(450)),
			},
			"f0240a3fa61739a3921eb047b540386b",
		},
		{"empty exchange", station.KindExchange, ticketing.ExchangeRequest{}, "d01cc4064930bd41b2e96a07d42c4e60"},
		{
			"exchange",
			station.KindExchange,
			ticketing.ExchangeRequest{
				Actor:     actor,
				Key:       "k",
				Order:     order,
				Tickets:   []station.TicketNumber{12847},
				Departure: departure,
				From:      "A",
				To:        "B",
				Seats:     []station.Seat{7},
				Hold:      "h",
				Payment:   station.Payment{Method: station.MethodWallet, Amount: 1, Reference: "r"},
			},
			"46be18e7f1c12d5e72cf628aaa692063",
		},
		{"empty void", station.KindVoid, ticketing.VoidRequest{}, "d658601d128b90d4e4ba1900f6fe75e8"},
		{"void", station.KindVoid, ticketing.VoidRequest{
			Actor: actor, Key: "k", Order: order, Tickets: []station.TicketNumber{12847, 12848},
		}, "ca9e518401755da752e8a73a60547e53"},
		{"empty collect", station.KindCollect, ticketing.CollectRequest{}, "3328df7b3f9da6170114d26ddb129a06"},
		{"collect", station.KindCollect, ticketing.CollectRequest{
			Actor: actor, Key: "k", Code: "010201123456", PhoneLast4: "0100",
		}, "8160f2bcfe580dda57fe737a302082d0"},
	}
	for _, testCase := range cases {
		t.Run(testCase.name, func(t *testing.T) {
			actual, err := fingerprintRequest([]byte("secret"), testCase.kind, testCase.request)
			require.NoError(t, err)
			require.Equal(t, testCase.expected, actual.String())
		})
	}
}
