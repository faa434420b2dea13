package ticketing

import "wicket/station"

// Tender is how a customer at a counter pays.
type Tender struct {
	// Payments have their amounts, so that a sale fails if its price has changed since. Cash is not rounded yet.
	Payments []station.Payment
	Cash     station.Money // handed over
	Change   station.Money
}

// TenderInput is a payment as the clerk has typed it.
type TenderInput struct {
	Method    station.PaymentMethod
	Reference string // of a payment that is not cash
	// CashPart is what cash pays beside another Method. It may be empty.
	CashPart string
	// HandedOver is the cash that the customer gave. If it is empty, that is the exact amount.
	HandedOver string
}

// ParseTender returns the payments of due.
func ParseTender(terms station.PaymentTerms, due station.Money, input TenderInput) (Tender, error) {
	tender := Tender{Payments: []station.Payment{{Method: station.MethodCash, Amount: due}}}
	cashDue := due.RoundTo(terms.SmallestCoin)
	if input.Method != station.MethodCash {
		var err error
		cashDue, err = parseCashPart(terms, due, input.CashPart)
		if err != nil {
			return Tender{}, err
		}
		tender.Payments = []station.Payment{
			{Method: station.MethodCash, Amount: cashDue},
			{Method: input.Method, Amount: due - cashDue, Reference: input.Reference},
		}
		if cashDue == 0 {
			return Tender{Payments: tender.Payments[1:]}, nil
		}
	}
	handedOver, err := parseCash(terms.Currency, input.HandedOver, cashDue)
	if err != nil {
		return Tender{}, err
	}
	if handedOver < cashDue {
		return Tender{}, station.Errorf(station.CodeInvalid, "%s is %s short; type what was handed over",
			terms.Currency.Format(handedOver), terms.Currency.Format(cashDue-handedOver))
	}
	tender.Cash = handedOver
	tender.Change = handedOver - cashDue
	return tender, nil
}

func parseCashPart(terms station.PaymentTerms, due station.Money, text string) (station.Money, error) {
	part, err := parseCash(terms.Currency, text, 0)
	switch {
	case err != nil || part == 0:
		return 0, err
	case part >= due:
		return 0, station.Errorf(station.CodeInvalid, "%s in cash pays for it all; choose cash, or type a smaller part",
			terms.Currency.Format(part))
	case part != part.RoundTo(terms.SmallestCoin):
		return 0, station.Errorf(station.CodeInvalid, "the smallest coin is %s; type a multiple of it",
			terms.Currency.Format(terms.SmallestCoin))
	}
	return part, nil
}

// parseCash returns defaultAmount if text is empty.
func parseCash(currency station.Currency, text string, defaultAmount station.Money) (station.Money, error) {
	switch {
	case text == "":
		return defaultAmount, nil
	case len(text) >= station.NumberDigits && station.IsAllDigits(text):
		return 0, station.Errorf(station.CodeInvalid,
			"%s looks like a ticket's number; if it is cash, end it with a point", text)
	}
	return currency.Parse(text)
}
