package station

import "strings"

// Buyer is whoever paid for an order. Both fields are optional.
type Buyer struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"` // digits only
}

// The fewest and most digits in a phone number.
const (
	MinPhoneDigits = 4
	maxPhoneDigits = 20
)

// ParsePhone keeps the digits of a phone number, however it is punctuated.
func ParsePhone(text string) (string, error) {
	digits := strings.Map(func(r rune) rune {
		if strings.ContainsRune("+-(). ", r) {
			return -1
		}
		return r
	}, NormalizeWidth(text))
	if !IsAllDigits(digits) || len(digits) < MinPhoneDigits || len(digits) > maxPhoneDigits {
		return "", Errorf(CodeInvalid, "a phone number has %d to %d digits", MinPhoneDigits, maxPhoneDigits)
	}
	return digits, nil
}

// Validate checks the name and the phone number, and returns them as they are stored.
func (b Buyer) Validate() (Buyer, error) {
	name, err := CleanName("name", b.Name)
	if err != nil || strings.TrimSpace(b.Phone) == "" {
		return Buyer{Name: name}, err
	}
	phone, err := ParsePhone(b.Phone)
	return Buyer{Name: name, Phone: phone}, err
}

// String returns the name and the phone number, or whichever the buyer has.
func (b Buyer) String() string { return strings.TrimSpace(b.Name + " " + b.Phone) }
