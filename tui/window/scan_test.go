package window_test

import (
	"strings"
	"testing"

	"wicket/station"
)

const (
	productCode   = "6901234567892"
	ignoredNotice = "is not a ticket, and was ignored"
)

var frenchLayout = strings.NewReplacer(
	"W", "Z", "0", "à", "1", "&", "2", "é", "3", `"`, "4", "'", "5", "(", "6", "-", "7", "è", "8", "_", "9", "ç",
)

func TestScan_ForeignCodeLeavesCashUnchanged(t *testing.T) {
	d := openDesk(t)
	d.toPayment(soon).Press("100")
	for _, code := range []string{productCode, "https://example.com/a-b?c=1+2", "BEGIN:VCARD\rN:x\rEND"} {
		for _, terminator := range []string{"\r", "\t", "\r\n", ""} {
			d.Press(code+terminator).See(ignoredNotice, "› Cash 100 Change 32.00")
			d.Press("end").Lose(ignoredNotice)
		}
	}
	d.Scan(productCode+"\r").See(ignoredNotice, "› Cash 100 Change 32.00")
	d.wantTickets()
}

func TestScan_PassOpensTicketWithAnyTerminator(t *testing.T) {
	d := openDesk(t)
	d.sell(soon, "00000001")
	pass := d.paper.Slips(1)[0].QR
	d.toPayment(soon)
	scans := []string{pass + "\t", pass, frenchLayout.Replace(pass) + "\r", frenchLayout.Replace("00000001")}
	for _, keys := range scans {
		d.Scan(keys).See("▸ 00000001").Press("esc").See("› Cash 68.00")
	}
	d.wantTickets(issued)
}

func TestScan_GateDecodesKeyboardLayout(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", soon, "enter", "3", "enter", "enter").See("✓ 00000001")
	slips := d.paper.Slips(3)
	capsLock := "z" + strings.ToUpper(frenchLayout.Replace(slips[1].QR[1:]))
	d.Press("f7").Scan(frenchLayout.Replace(slips[0].QR)+"\r").See("✓ GO", "1 boarded")
	d.Press(capsLock+"\t"+strings.ToLower(slips[2].QR)).See("3 boarded", "any that leaves soon")
	d.Press(frenchLayout.Replace(productCode), "enter").See("✗ STOP", "3 boarded")
	d.wantTickets(station.Boarded, station.Boarded, station.Boarded)
}

func TestScan_KeepsChosenDestination(t *testing.T) {
	d := openDesk(t)
	d.Press("s", "down").See("s Suzhou")
	d.Scan(productCode+"\r").See(ignoredNotice, "› To s Suzhou")
}

func TestScan_IgnoredInNamesAndDialogs(t *testing.T) {
	d := openDesk(t)
	d.toPayment(soon).Press("f6", "Ann").Scan(productCode + "\t").See(ignoredNotice)
	d.Press("e").See("Anne").Press("f9").See("Locked")
	for range 3 {
		d.Press(productCode, "enter").See("A scan does nothing here").Press("end").Lose("A scan")
	}
	d.Press(pin, "enter").See("› To")
	d.Press("f10", "f2", "15").Scan(productCode + "\r").See(ignoredNotice).Press("enter").See("Record 15.00")
	d.Scan(productCode+"\r\r").See(ignoredNotice, "Record 15.00")
}

func TestScan_KeypadSequenceInOneWriteIsTyping(t *testing.T) {
	d := openDesk(t)
	d.Press("hz+3+2*1+200+").See("✓ 00000001-00000003", "Change 30.00")
	d.Press("hangzhou", "enter", soon, "enter", "enter", "1000", "enter").See("✓ 00000004", "Change 932.00")
}
