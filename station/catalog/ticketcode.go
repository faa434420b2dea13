package catalog

import (
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"strconv"

	"wicket/station"
)

// TicketCodeLength is the number of characters in the text of a QR code.
const TicketCodeLength = originIndex + originDigits + signatureDigits

// ParseNumberOrCode returns the ticket that a scanned code or a typed number names.
func (c *Catalog) ParseNumberOrCode(code string) (station.TicketNumber, error) {
	if !LooksLikeTicketCode(code) {
		return station.ParseTicketNumber(code)
	}
	ticketCode, err := c.ParseTicketCode(code)
	return ticketCode.Number, err
}

// A ticket code is W and then digits only, so that it can be decoded whatever keyboard layout a scanner types through.
const (
	codePrefix       = "W"
	departureIndex   = len(codePrefix) + 8
	originIndex      = departureIndex + 19
	originDigits     = 6
	originModulus    = 1_000_000
	signatureDigits  = 16
	signatureModulus = 10_000_000_000_000_000
	// A ticket code of format 1 has no origin.
	format1CodeLength = originIndex + signatureDigits
)

// TicketCode is the signed content of a ticket's QR code.
type TicketCode struct {
	Number    station.TicketNumber
	Departure station.DepartureID
	// OriginHash identifies the boarding stop. It is empty in a ticket code of format 1.
	OriginHash string
}

// EncodeTicketCode returns the signed text of a ticket's QR code.
func (c *Catalog) EncodeTicketCode(ticket station.Ticket) string {
	origin := HashOrigin(ticket.From)
	return c.appendSignature(fmt.Sprintf("%s%s%019d%s", codePrefix, ticket.Number, int64(ticket.Departure), origin))
}

// HashOrigin returns the digits that identify a boarding stop in a code.
// It uses the stop's ID, because a call's index can change with the timetable.
func HashOrigin(stop station.StopID) string {
	digest := station.NewDigest("origin", string(stop))
	return fmt.Sprintf("%0*d", originDigits, binary.BigEndian.Uint64(digest[:])%originModulus)
}

func (c *Catalog) appendSignature(text string) string {
	signature := c.Group.Sign("pass", text)
	return fmt.Sprintf("%s%016d", text, binary.BigEndian.Uint64(signature[:])%signatureModulus)
}

// LooksLikeTicketCode reports whether text has the shape of a ticket's QR code, genuine or not.
func LooksLikeTicketCode(text string) bool { return DecodeTicketCode(text) != "" }

// ParseTicketCode verifies the signature of a scanned code, and returns its content.
func (c *Catalog) ParseTicketCode(text string) (TicketCode, error) {
	errInvalid := station.Errorf(station.CodeInvalid,
		"this code is not a ticket of this group; scan it again, or send the passenger to a window")
	text = DecodeTicketCode(text)
	if text == "" {
		return TicketCode{}, errInvalid
	}
	payload := text[:len(text)-signatureDigits]
	if subtle.ConstantTimeCompare([]byte(c.appendSignature(payload)), []byte(text)) != 1 {
		return TicketCode{}, errInvalid
	}
	number, err := station.ParseTicketNumber(payload[len(codePrefix):departureIndex])
	if err != nil {
		return TicketCode{}, errInvalid
	}
	departure, err := strconv.ParseInt(payload[departureIndex:originIndex], 10, 64)
	if err != nil {
		return TicketCode{}, errInvalid
	}
	return TicketCode{
		Number: number, Departure: station.DepartureID(departure), OriginHash: payload[originIndex:],
	}, nil
}
