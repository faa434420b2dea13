package testserver

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	loopback = "127.0.0.1"

	// The ports are below the ephemeral range, so that no outgoing connection takes the port of a stopped server.
	firstPort       = 15000
	portCount       = 15000
	maxPortAttempts = 200
)

// Port is a loopback TCP port that stays reserved while its server is down.
type Port struct {
	number int
	// reservation is a UDP socket with the same number. Other test processes see it, and the kernel
	// frees it after a crash.
	reservation net.PacketConn
}

// ReservePort reserves a random free port.
func ReservePort() (*Port, error) {
	for range maxPortAttempts {
		port := &Port{number: firstPort + rand.IntN(portCount)}
		reservation, err := net.ListenPacket("udp", port.Addr())
		if err != nil {
			continue
		}
		port.reservation = reservation
		if listener, err := net.Listen("tcp", port.Addr()); err == nil {
			return port, listener.Close()
		}
		port.Release()
	}
	return nil, fmt.Errorf("no free port on the loopback interface after %d attempts", maxPortAttempts)
}

// String returns the port's number.
func (p *Port) String() string { return strconv.Itoa(p.number) }

// Addr returns host:port.
func (p *Port) Addr() string { return net.JoinHostPort(loopback, p.String()) }

// CheckListening returns nil if a server accepts connections on the port.
func (p *Port) CheckListening() error {
	conn, err := net.DialTimeout("tcp", p.Addr(), adminTimeout)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Release ends the reservation.
func (p *Port) Release() { _ = p.reservation.Close() }
