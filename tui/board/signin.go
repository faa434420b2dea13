package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui"
)

func (b *Board) isLocked() bool { return b.operator.ID == "" }

// lockScreen signs the operator out, and shows only the sign-in form until a supervisor signs in.
func (b *Board) lockScreen() tea.Cmd {
	credentials := tui.NewSignInForm("")
	b.operator = station.Operator{}
	b.signInForm = &form{
		Form:   &credentials.Form,
		board:  b,
		title:  b.T("Supervisor's sign-in"),
		submit: func([]string) tea.Cmd { return b.signIn(credentials.ConsumeCredentials()) },
	}
	b.poller.stop()
	return nil
}

func (b *Board) signIn(operatorID, pin string) tea.Cmd {
	authenticate := func(ctx context.Context) (station.Operator, error) {
		_ = b.admin.Queries.RefreshCatalog(ctx) // On error the authenticator uses the cached catalog.
		return b.authenticator.SignInSupervisor(operatorID, pin)
	}
	return b.runAction(authenticate, func(operator station.Operator) tea.Cmd {
		b.operator = operator
		b.overlays = nil
		return b.reloadScreen()
	})
}
