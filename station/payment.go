package station

import "slices"

// PaymentMethod is a way to pay. Wicket records payments; it does not move money.
type PaymentMethod string

// The payment methods of a new group.
const (
	MethodCash   PaymentMethod = "cash"
	MethodCard   PaymentMethod = "card"
	MethodWallet PaymentMethod = "wallet"
)

// PaymentMethods lists the payment methods of a new group, in the order that reports show them.
var PaymentMethods = []PaymentMethod{MethodCash, MethodCard, MethodWallet}

const maxPayments = 5

// Payment is money taken, or paid back when it is negative.
type Payment struct {
	Method    PaymentMethod `json:"method"`
	Amount    Money         `json:"amount"`
	Reference string        `json:"reference,omitempty"` // the card terminal's or wallet's own
	// Rounding is the part of Amount that rounds cash to the smallest coin. It pays for nothing.
	Rounding Money `json:"rounding,omitempty"`
}

// SumPayments adds up payments.
func SumPayments(payments []Payment) Money {
	var sum Money
	for _, payment := range payments {
		sum += payment.Amount
	}
	return sum
}

// SumRounding adds up the rounding of payments.
func SumRounding(payments []Payment) Money {
	var sum Money
	for _, payment := range payments {
		sum += payment.Rounding
	}
	return sum
}

// ListReportedMethods returns PaymentMethods, and then the other methods of amounts, sorted.
func ListReportedMethods(amounts map[PaymentMethod]Money) []PaymentMethod {
	var others []PaymentMethod
	for method := range amounts {
		if !slices.Contains(PaymentMethods, method) {
			others = append(others, method)
		}
	}
	slices.Sort(others)
	return slices.Concat(PaymentMethods, others)
}

// PaymentTerms says how a group takes money and pays it back.
type PaymentTerms struct {
	Currency     Currency
	Methods      []MethodDefinition // those in use
	SmallestCoin Money              // zero if cash is not rounded
}

// FindMethod returns the definition of a method that is in use, in any letter case.
func (t PaymentTerms) FindMethod(method PaymentMethod) (MethodDefinition, error) {
	definition, found := FindItem(t.Methods, method)
	if !found {
		definition, found = FindItem(t.Methods, NormalizeID[PaymentMethod](string(method)))
	}
	if !found {
		return definition, Errorf(CodeInvalid, "%q is not a payment method; use one of: %v",
			string(method), JoinItemIDs(t.Methods))
	}
	return definition, nil
}

// ValidatePayments checks that offered adds up to due, and returns the payments to store. One of them may have
// an amount of zero, and gets the remainder. Cash is rounded, and may be offered before or after that.
func (t PaymentTerms) ValidatePayments(offered []Payment, due Money) ([]Payment, error) {
	if len(offered) == 0 || len(offered) > maxPayments {
		return nil, Errorf(CodeInvalid, "an order needs from 1 to %d payments", maxPayments)
	}
	payments := make([]Payment, len(offered))
	remainder := due - SumPayments(offered)
	for i := range offered {
		payment, err := t.cleanPayment(offered[i])
		if err != nil {
			return nil, err
		}
		if payment.Amount == 0 && remainder > 0 {
			payment.Amount = remainder
			remainder = 0
		}
		payments[i] = payment
	}
	cash, cashIndex := sumCash(payments)
	if cashIndex >= 0 && cash+remainder >= 0 && cash == (cash+remainder).RoundTo(t.SmallestCoin) {
		payments[cashIndex].Rounding = -remainder
		return payments, nil
	}
	if remainder != 0 {
		return nil, Errorf(CodeInvalid, "the payments add up to %s but %s is due; correct the amounts",
			t.Currency.Format(SumPayments(offered)), t.Currency.Format(due))
	}
	return t.roundCash(payments), nil
}

func (t PaymentTerms) cleanPayment(offered Payment) (Payment, error) {
	method, err := t.FindMethod(offered.Method)
	if err != nil {
		return Payment{}, err
	}
	reference, err := CleanName("reference", offered.Reference)
	switch {
	case err != nil:
		return Payment{}, err
	case offered.Amount < 0:
		return Payment{}, Errorf(CodeInvalid, "a payment cannot be negative")
	case method.NeedsReference && reference == "":
		return Payment{}, Errorf(CodeInvalid, "a payment by %s needs its reference; add it", string(method.ID))
	}
	return Payment{Method: method.ID, Amount: offered.Amount, Reference: reference}, nil
}

// sumCash returns the sum of the cash payments, and the index of the largest one, which is -1 if there is none.
func sumCash(payments []Payment) (sum Money, largestIndex int) {
	getMagnitude := func(payment Payment) Money { return max(payment.Amount, -payment.Amount) }
	largestIndex = -1
	for i, payment := range payments {
		if payment.Method != MethodCash {
			continue
		}
		sum += payment.Amount
		if largestIndex < 0 || getMagnitude(payment) > getMagnitude(payments[largestIndex]) {
			largestIndex = i
		}
	}
	return sum, largestIndex
}

// roundCash rounds the sum of the cash payments to the smallest coin, in place.
func (t PaymentTerms) roundCash(payments []Payment) []Payment {
	cash, index := sumCash(payments)
	if rounding := cash.RoundTo(t.SmallestCoin) - cash; rounding != 0 {
		payments[index].Amount += rounding
		payments[index].Rounding = rounding
	}
	return payments
}

// BuildRefundPayments pays amount back by method, or as order was paid if method is empty.
func (t PaymentTerms) BuildRefundPayments(order Order, amount Money, method PaymentMethod) ([]Payment, error) {
	if method == "" {
		return t.SplitRefund(order.Payments, amount), nil
	}
	definition, err := t.FindMethod(method)
	if err != nil || amount == 0 {
		return nil, err
	}
	return t.roundCash([]Payment{{Method: definition.ID, Amount: -amount}}), nil
}

// SplitRefund returns the negative payments that pay amount back by the methods of paid, in their proportions.
// All that paid paid for goes back exactly as it came, whatever the smallest coin is now.
func (t PaymentTerms) SplitRefund(paid []Payment, amount Money) []Payment {
	remainingPaid := SumPayments(paid) - SumRounding(paid)
	if amount == remainingPaid {
		return ReversePayments(paid)
	}
	var refunds []Payment
	for _, payment := range paid {
		unrounded := payment.Amount - payment.Rounding
		share := amount
		if unrounded < remainingPaid {
			share = Money(float64(amount) * float64(unrounded) / float64(remainingPaid))
		}
		if share != 0 {
			refunds = append(refunds, Payment{Method: payment.Method, Amount: -share, Reference: payment.Reference})
		}
		amount -= share
		remainingPaid -= unrounded
	}
	return t.roundCash(refunds)
}

// ReversePayments returns the payments that cancel paid.
func ReversePayments(paid []Payment) []Payment {
	var reversals []Payment
	for _, payment := range paid {
		if payment.Amount != 0 || payment.Rounding != 0 {
			payment.Amount = -payment.Amount
			payment.Rounding = -payment.Rounding
			reversals = append(reversals, payment)
		}
	}
	return reversals
}
