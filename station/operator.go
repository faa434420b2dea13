package station

import (
	"crypto/rand"
	"crypto/subtle"

	"golang.org/x/crypto/argon2"
)

// IsSupervisor reports whether the operator may act as a supervisor.
func (o Operator) IsSupervisor() bool { return o.Role == RoleSupervisor && !o.Disabled }

// CheckPINsMatch checks a new PIN against its repetition.
func CheckPINsMatch(pin, again string) error {
	if pin != again {
		return Errorf(CodeInvalid, "the two PINs differ; try again")
	}
	return nil
}

// Role says what an operator may do.
type Role string

// The roles.
const (
	RoleClerk      Role = "clerk"
	RoleSupervisor Role = "supervisor"
)

// The shortest and longest PIN.
const (
	minPINDigits = 4
	maxPINDigits = 12
)

// Operator is someone who signs in at a screen.
type Operator struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Role     Role   `json:"role"`
	Salt     string `json:"salt"`
	PINHash  []byte `json:"pin_hash"`
	Disabled bool   `json:"disabled,omitempty"`
}

// SetPIN stores a new PIN's hash.
func (o *Operator) SetPIN(pin string) error {
	pin = NormalizeWidth(pin)
	if !IsAllDigits(pin) || len(pin) < minPINDigits || len(pin) > maxPINDigits {
		return Errorf(CodeInvalid, "a PIN has %d to %d digits", minPINDigits, maxPINDigits)
	}
	o.Salt = rand.Text()
	o.PINHash = o.hash(pin)
	return nil
}

// HasPIN reports whether pin is the operator's.
func (o Operator) HasPIN(pin string) bool {
	return subtle.ConstantTimeCompare(o.hash(NormalizeWidth(pin)), o.PINHash) == 1
}

// hash uses the smallest-memory Argon2id setting that OWASP lists, to suit a small counter PC.
func (o Operator) hash(pin string) []byte {
	const passes, kibibytes, threads, length = 5, 7 * 1024, 1, 32
	return argon2.IDKey([]byte(pin), []byte(o.Salt), passes, kibibytes, threads, length)
}
