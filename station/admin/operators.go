package admin

import (
	"context"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
)

// AddOperator adds an operator under an ID that nobody has had.
func (s *Service) AddOperator(ctx context.Context, actor station.Actor, operator station.Operator, pin string) error {
	if err := operator.SetPIN(pin); err != nil {
		return err
	}
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return station.ToUserError(err)
	}
	if _, exists := s.Catalog().FindOperator(operator.ID); exists {
		return station.Errorf(station.CodeInvalid, "there is an operator %q already; choose another ID", operator.ID)
	}
	return s.PutOperator(ctx, actor, operator)
}

// UpdateOperator stores the operator id as edit leaves it. It never leaves the group without a supervisor.
func (s *Service) UpdateOperator(
	ctx context.Context,
	actor station.Actor,
	id string,
	edit func(*station.Operator) error,
) error {
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return station.ToUserError(err)
	}
	current, found := s.Catalog().FindOperator(id)
	if !found {
		return station.Errorf(station.CodeNotFound, "there is no operator %q; `wicket operator list` shows them", id)
	}
	updated := current
	if err := edit(&updated); err != nil {
		return err
	}
	isOtherSupervisor := func(other station.Operator) bool { return other.ID != current.ID && other.IsSupervisor() }
	isDemoted := current.IsSupervisor() && !updated.IsSupervisor()
	if isDemoted && !slices.ContainsFunc(s.Catalog().ListOperators(), isOtherSupervisor) {
		return station.Errorf(station.CodeWrongState, "%s is the only supervisor; add another first", current.ID)
	}
	return s.PutOperator(ctx, actor, updated)
}

// PutOperator adds an operator or changes one.
func (s *Service) PutOperator(ctx context.Context, actor station.Actor, operator station.Operator) (err error) {
	operator.ID, err = station.CleanName("operator", station.NormalizeWidth(operator.ID))
	if err != nil {
		return err
	}
	operator.Name, err = station.CleanName("name", operator.Name)
	if err != nil {
		return err
	}
	switch {
	case operator.ID == "" || len(operator.PINHash) == 0:
		return station.Errorf(station.CodeInvalid, "an operator needs an ID and a PIN")
	case operator.Role != station.RoleClerk && operator.Role != station.RoleSupervisor:
		return station.Errorf(station.CodeInvalid, "%q is not a role; use clerk or supervisor", string(operator.Role))
	}
	event := station.AuditEvent{Action: "operator_set", Subject: operator.ID, Detail: string(operator.Role)}
	if operator.Disabled {
		event.Action = "operator_disable"
	}
	return s.UpdateCatalog(ctx, actor, func(_ *catalog.Catalog, tx *Tx) error {
		tx.Put(station.NewRecord(station.RecordOperator, strings.ToLower(operator.ID), operator))
		tx.LogEvent(event)
		return nil
	})
}
