package complaint

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/query"
	"wicket/station/report"
)

// Service records and lists a group's complaints.
type Service struct {
	Queries *query.Service

	client *client.Client
	admin  *admin.Service
	store  report.Store
}

// New returns a service that reads the audit log from store, which is the ledger of storeClient.
func New(storeClient *client.Client, adminService *admin.Service, store report.Store) Service {
	return Service{Queries: adminService.Queries, client: storeClient, admin: adminService, store: store}
}

// RecordAction appends action, described by text, to the complaint about the order orderID.
func (s Service) RecordAction(
	ctx context.Context, actor station.Actor, orderID station.OrderID, action Action, text string,
) error {
	text = strings.TrimSpace(station.ReplaceControls(text))
	if text == "" || utf8.RuneCountInString(text) > MaxTextLength {
		return station.Errorf(station.CodeInvalid,
			"say what happened, in at most %d characters; notes can add more", MaxTextLength)
	}
	// These checks precede UpdateCatalog, which pauses sales. If two supervisors race, each only adds a record.
	if _, err := s.Queries.GetOrder(ctx, station.Actor{}, orderID); err != nil {
		return err
	}
	complaint, err := s.GetByOrder(ctx, orderID)
	if err != nil {
		return err
	}
	if err := complaint.validateAction(action); err != nil {
		return err
	}
	return s.admin.UpdateCatalog(ctx, actor, func(_ *catalog.Catalog, tx *admin.Tx) error {
		tx.LogEvent(station.AuditEvent{Action: string(action), Subject: orderID.String(), Detail: text})
		return nil
	})
}

// GetByOrder returns the complaint about the order orderID. Its History is empty if there is none.
func (s Service) GetByOrder(ctx context.Context, orderID station.OrderID) (Complaint, error) {
	records, err := s.listRecords(ctx, orderID.String())
	return Complaint{Order: orderID, History: records}, err
}

// List returns the open complaints, then those resolved in the last station.SearchMonths months, each newest first.
// A non-empty searchText filters them by a suffix of the order ID, a ticket number, a name or a phone number.
func (s Service) List(ctx context.Context, searchText string) ([]Complaint, error) {
	records, err := s.listRecords(ctx, "")
	if err != nil {
		return nil, err
	}
	var open, resolved []Complaint
	cutoff := s.client.Now().AddDate(0, -station.SearchMonths, 0)
	for _, complaint := range groupByOrder(records) {
		if !complaint.IsOpen() && complaint.LastRecord().At.Before(cutoff) {
			continue
		}
		isMatch, err := s.matchOrder(ctx, complaint.Order, searchText)
		if err != nil {
			return nil, err
		}
		if !isMatch {
			continue
		}
		if complaint.IsOpen() {
			open = append(open, complaint)
		} else {
			resolved = append(resolved, complaint)
		}
	}
	return append(open, resolved...), nil
}

// listRecords returns the complaint records with subject, or all of them if subject is empty, oldest first.
func (s Service) listRecords(ctx context.Context, subject string) ([]report.AuditRecord, error) {
	records, err := s.client.LedgerBreaker.Query(ctx, func(ctx context.Context) ([]report.AuditRecord, error) {
		return s.store.ListAuditRecords(ctx, report.AuditQuery{Actions: auditActions, Subject: subject})
	})
	return records, station.ToUserError(err)
}

// groupByOrder returns the complaints that records make up, most recently updated first.
// The records must be oldest first.
func groupByOrder(records []report.AuditRecord) []Complaint {
	historyBySubject := map[string][]report.AuditRecord{}
	for _, record := range records {
		historyBySubject[record.Subject] = append(historyBySubject[record.Subject], record)
	}
	var complaints []Complaint
	for _, record := range slices.Backward(records) {
		history, ok := historyBySubject[record.Subject]
		if !ok {
			continue
		}
		delete(historyBySubject, record.Subject)
		orderID, _ := station.ParseOrderID(record.Subject) // RecordAction formatted it from an OrderID.
		complaints = append(complaints, Complaint{Order: orderID, History: history})
	}
	return complaints
}

// matchOrder reports whether the order orderID matches searchText. It loads that one order, because a search of all
// orders returns only the newest matches.
func (s Service) matchOrder(ctx context.Context, orderID station.OrderID, searchText string) (bool, error) {
	searchText = station.NormalizeWidth(searchText)
	isIDSuffix := len(searchText) >= station.TailDigits && strings.HasSuffix(orderID.String(), searchText)
	if searchText == "" || isIDSuffix {
		return true, nil
	}
	orders, err := s.Queries.FindOrders(ctx, station.OrderQuery{ID: orderID})
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(orders, func(order station.Order) bool { return matchesDetails(order, searchText) }), nil
}

// matchesDetails reports whether searchText is a phone number, a name or a ticket number of order.
func matchesDetails(order station.Order, searchText string) bool {
	if phone, err := station.ParsePhone(searchText); err == nil && phone == order.Buyer.Phone {
		return true
	}
	name := station.NormalizeName(searchText)
	if name == station.NormalizeName(order.Buyer.Name) {
		return true
	}
	return slices.ContainsFunc(order.Tickets, func(ticket station.Ticket) bool {
		return name == station.NormalizeName(ticket.Name) || searchText == ticket.Number.String()
	})
}
