package httpapi

import (
	"cmp"
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

func (s *server) registerAfterSaleOperations() {
	s.registerChangeOperations("Ticket", "/v1/tickets", ticketParameter, "a ticket")
	s.registerChangeOperations("Order", "/v1/orders", orderParameter, "some or all of an order")
	s.register(operation{
		id: "board", pattern: "POST /v1/boardings", summary: "Use a ticket up at the gate",
	}, s.boardTicket)
}

// registerChangeOperations adds refund, void and exchange under collectionPath/{parameter}. idSuffix ends each
// operation's ID, and summarySuffix its summary.
func (s *server) registerChangeOperations(idSuffix, collectionPath, parameter, summarySuffix string) {
	newOperation := func(id, action, summary string) operation {
		return operation{
			id:              id + idSuffix,
			pattern:         fmt.Sprintf("POST %s/{%s}/%s", collectionPath, parameter, action),
			summary:         summary + " " + summarySuffix,
			targetParameter: parameter,
		}
	}
	s.register(newOperation("quoteRefund", "refund/quote", "Quote a refund of"), s.quoteRefund)
	s.register(newOperation("refund", "refund", "Refund"), s.refundTickets)
	s.register(newOperation("void", "void", "Void"), s.voidTickets)
	s.register(newOperation("quoteExchange", "exchange/quote", "Quote an exchange of"), s.quoteExchange)
	s.register(newOperation("exchange", "exchange", "Exchange"), s.exchangeTickets)
}

// RefundInput is the input that a refund shares with its quote.
type RefundInput struct {
	TargetPath
	Body *RefundRequest // optional
}

type keyedRefundInput struct {
	IdempotencyHeader
	RefundInput
}

func (i *RefundInput) parse(caller principal, currency station.Currency) (ticketing.RefundRequest, error) {
	body := cmp.Or(i.Body, &RefundRequest{})
	request, err := body.Parse(currency)
	if err != nil {
		return ticketing.RefundRequest{}, err
	}
	request.Actor = caller.actor()
	request.Order, request.Tickets, err = i.selectTickets(body.Tickets)
	return request, err
}

func (s *server) quoteRefund(ctx context.Context, caller principal, input *RefundInput) (Receipt, error) {
	request, err := input.parse(caller, s.currency())
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := s.sales.QuoteRefund(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	return s.newPresenter(caller).PresentReceipt(receipt), nil
}

func (s *server) refundTickets(ctx context.Context, caller principal, input *keyedRefundInput) (Receipt, error) {
	request, err := input.parse(caller, s.currency())
	if err != nil {
		return Receipt{}, err
	}
	request.Key = input.Key
	receipt, err := s.sales.Refund(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	choice := cmp.Or(input.Body, &RefundRequest{}).EndingChoice
	return s.newPresenter(caller).PresentEnding(receipt, choice, s.spooler), nil
}

type voidInput struct {
	IdempotencyHeader
	TargetPath
	Body *EndingChoice // optional
}

func (s *server) voidTickets(ctx context.Context, caller principal, input *voidInput) (Receipt, error) {
	choice := *cmp.Or(input.Body, &EndingChoice{})
	orderID, numbers, err := input.selectTickets(choice.Tickets)
	if err != nil {
		return Receipt{}, err
	}
	request := ticketing.VoidRequest{Actor: caller.actor(), Key: input.Key, Order: orderID, Tickets: numbers}
	request.ExtraLines, err = choice.parseExtraLines()
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := s.sales.Void(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	return s.newPresenter(caller).PresentEnding(receipt, choice, s.spooler), nil
}

// ExchangeInput is the input that an exchange shares with its quote.
type ExchangeInput struct {
	TargetPath
	Body ExchangeRequest
}

type keyedExchangeInput struct {
	IdempotencyHeader
	ExchangeInput
}

func (i *ExchangeInput) parse(caller principal, currency station.Currency) (ticketing.ExchangeRequest, error) {
	request, err := i.Body.Parse(currency)
	if err != nil {
		return ticketing.ExchangeRequest{}, err
	}
	request.Actor = caller.actor()
	request.Order, request.Tickets, err = i.selectTickets(i.Body.Tickets)
	return request, err
}

func (s *server) quoteExchange(ctx context.Context, caller principal, input *ExchangeInput) (Difference, error) {
	request, err := input.parse(caller, s.currency())
	if err != nil {
		return Difference{}, err
	}
	receipt, err := s.sales.QuoteExchange(ctx, request)
	if err != nil {
		return Difference{}, err
	}
	return s.newPresenter(caller).PresentDifference(receipt), nil
}

func (s *server) exchangeTickets(
	ctx context.Context, caller principal, input *keyedExchangeInput,
) (ExchangedOrder, error) {
	request, err := input.parse(caller, s.currency())
	if err != nil {
		return ExchangedOrder{}, err
	}
	request.Key = input.Key
	return ExchangeTickets(ctx, s.sales, request)
}

// ExchangeTickets executes request, and returns the order as it is after the exchange.
func ExchangeTickets(
	ctx context.Context, sales *pos.Service, request ticketing.ExchangeRequest,
) (ExchangedOrder, error) {
	receipt, err := sales.Exchange(ctx, request)
	if err != nil {
		return ExchangedOrder{}, err
	}
	order, err := sales.Queries.GetOrder(ctx, request.Actor, receipt.Order)
	_, hasNewTicket := order.Ticket(receipt.Issued[0].Number)
	if err != nil || !hasNewTicket {
		// The exchange has committed, and any code but CodeInDoubt would tell the client that nothing changed.
		return ExchangedOrder{}, station.Errorf(station.CodeInDoubt,
			"the exchange is made, but its order cannot be read now; send the same request again")
	}
	presenter := Presenter{Catalog: sales.Catalog()}
	return ExchangedOrder{Order: presenter.PresentOrder(order), Difference: presenter.PresentDifference(receipt)}, nil
}
