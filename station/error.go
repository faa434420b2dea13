package station

import (
	"errors"
	"fmt"
)

// ErrorCode names a kind of failure. Programs outside Wicket rely on these strings.
type ErrorCode string

// The failures that a caller can act on.
const (
	CodeInvalid            ErrorCode = "invalid"
	CodeNotFound           ErrorCode = "not_found"
	CodeUnauthorized       ErrorCode = "unauthorized"
	CodeForbidden          ErrorCode = "forbidden"
	CodeNeedsApproval      ErrorCode = "needs_approval"
	CodeSoldOut            ErrorCode = "sold_out"
	CodeSeatTaken          ErrorCode = "seat_taken"
	CodeSeatsUnreachable   ErrorCode = "seats_unreachable"
	CodeSalesClosed        ErrorCode = "sales_closed"
	CodeNoFare             ErrorCode = "no_fare"
	CodeDuplicatePassenger ErrorCode = "duplicate_passenger"
	CodeAlreadyRefunded    ErrorCode = "already_refunded"
	CodeAlreadyBoarded     ErrorCode = "already_boarded"
	CodeAlreadyCollected   ErrorCode = "already_collected"
	CodeWrongState         ErrorCode = "wrong_state"
	CodeTooLate            ErrorCode = "too_late"
	CodeKeyReused          ErrorCode = "key_reused"
	CodeKeyCancelled       ErrorCode = "key_cancelled"
	CodeRateLimited        ErrorCode = "rate_limited"
	CodeNoNumbers          ErrorCode = "no_numbers"
	CodeNoCodes            ErrorCode = "no_codes"
	CodeNeedsLedger        ErrorCode = "needs_ledger"
	CodeInDoubt            ErrorCode = "in_doubt"
	CodeBusy               ErrorCode = "busy"
	CodeDiskFailed         ErrorCode = "disk_failed"
	CodeHalted             ErrorCode = "terminal_halted"
	CodeInternal           ErrorCode = "internal"
)

// Error is a failure with a message for people. The English format is kept
// apart from its arguments because it is also the key for translation.
type Error struct {
	Code   ErrorCode
	Format string
	Args   []any
}

// Errorf returns an *Error. The message should name the cause and the remedy. Long arguments are truncated.
func Errorf(code ErrorCode, format string, args ...any) error {
	if false {
		_ = fmt.Sprintf(format, args...) // lets go vet check callers' formats
	}
	return &Error{Code: code, Format: format, Args: truncateArgs(args)}
}

func (e *Error) Error() string { return fmt.Sprintf(e.Format, e.Args...) }

// GetErrorCode returns err's code: empty for nil, and CodeInternal for an error without one.
func GetErrorCode(err error) ErrorCode {
	if err == nil {
		return ""
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return CodeInternal
}

// WrapError prefixes err with the operation that failed. It returns nil for nil. An error with an [ErrorCode]
// is returned unchanged, because its message is already complete and is translated for the user.
func WrapError(operation string, err error) error {
	if _, isUserError := errors.AsType[*Error](err); err == nil || isUserError {
		return err
	}
	return fmt.Errorf("%s: %w", operation, err)
}

// IsApprovable reports whether a supervisor can allow the request that failed with err.
func IsApprovable(err error) bool {
	return GetErrorCode(err) == CodeNeedsApproval || GetErrorCode(err) == CodeTooLate
}
