package app

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"wicket/station"
	"wicket/station/peer"
)

// The environment variables that replace the address at which a terminal serves other terminals.
const (
	PeerListenEnv    = "WICKET_PEER_LISTEN"    // the host:port to listen on
	PeerAdvertiseEnv = "WICKET_PEER_ADVERTISE" // the host:port that the others call, if a router forwards it
)

// peerFile has a peerIdentity. No backup has it, so a restored copy cannot take the original's place.
const peerFile = "peer.json"

// routeLookupTimeout limits the look-up of the ledger's host name, which may hang during an outage.
const routeLookupTimeout = 200 * time.Millisecond

// peerIdentity is a terminal's private key, and the address on which it last listened.
type peerIdentity struct {
	Terminal station.TerminalID `json:"terminal"`
	Seed     []byte             `json:"seed"`
	Address  string             `json:"address,omitempty"`
}

// readPeerIdentity returns the stored identity of terminal. If there is none that is intact, it returns a new one.
func readPeerIdentity(dataDir string, terminal station.TerminalID) (identity peerIdentity, isStored bool, err error) {
	content, err := os.ReadFile(filepath.Join(dataDir, peerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return identity, false, fmt.Errorf("read the terminal's key: %w", err)
	}
	err = json.Unmarshal(content, &identity)
	if err == nil && identity.Terminal == terminal && len(identity.Seed) == ed25519.SeedSize {
		return identity, true, nil
	}
	identity = peerIdentity{Terminal: terminal, Seed: make([]byte, ed25519.SeedSize)}
	_, _ = rand.Read(identity.Seed) // It never fails.
	return identity, false, nil
}

func (i peerIdentity) write(dataDir string) error {
	content, err := json.Marshal(i)
	if err != nil {
		return fmt.Errorf("encode the terminal's key: %w", err)
	}
	if err := atomicwriter.WriteFile(filepath.Join(dataDir, peerFile), content, privateFileMode); err != nil {
		return fmt.Errorf("write the terminal's key: %w", err)
	}
	return syncDir(dataDir)
}

// openPeers sets a.Peers, which can make calls if the data directory has a key.
func (a *App) openPeers() error {
	a.Peers = peer.New(peer.Config{Catalog: a.Client.Catalog, Log: a.Client.Log})
	a.Client.Peers = a.Peers
	a.addCloser(func() error {
		a.Peers.Close()
		return nil
	})
	identity, isStored, err := readPeerIdentity(a.Dir, a.Settings.Terminal.ID)
	if err != nil || !isStored {
		return err
	}
	return a.setPeerIdentity(identity)
}

func (a *App) setPeerIdentity(identity peerIdentity) error {
	a.peerIdentity = identity
	a.Client.Terminal = a.Settings.Terminal
	return a.Peers.SetIdentity(a.Settings.Terminal, ed25519.NewKeyFromSeed(identity.Seed))
}

// createPeerKey gives a terminal of a group its key, unless it has one.
func (a *App) createPeerKey() error {
	if a.Settings.IsStandalone() || a.peerIdentity.Terminal == a.Settings.Terminal.ID {
		return nil
	}
	identity, isStored, err := readPeerIdentity(a.Dir, a.Settings.Terminal.ID)
	if err != nil {
		return err
	}
	if !isStored {
		if err := identity.write(a.Dir); err != nil {
			return err
		}
	}
	return a.setPeerIdentity(identity)
}

// RegisterOfficePeer creates and publishes the key of an office terminal, so that it can call the others during an
// outage. It does nothing elsewhere, because a terminal that sells does that whenever it syncs.
func (a *App) RegisterOfficePeer(ctx context.Context) error {
	if a.Settings.Terminal.Kind != station.TerminalOffice {
		return nil
	}
	if err := a.createPeerKey(); err != nil {
		return err
	}
	return a.publishPeer(ctx, "")
}

// publishPeer stores the terminal's key and address in the catalog, unless they are there. An empty
// address keeps the stored one.
func (a *App) publishPeer(ctx context.Context, address string) error {
	if a.Settings.IsStandalone() {
		return nil
	}
	id := a.Settings.Terminal.ID
	published, _ := a.Client.Catalog().FindPeer(id)
	publicKey := ed25519.NewKeyFromSeed(a.peerIdentity.Seed).Public().(ed25519.PublicKey)
	current := station.Peer{Terminal: id, PublicKey: publicKey, Address: cmp.Or(address, published.Address)}
	if bytes.Equal(published.PublicKey, current.PublicKey) && published.Address == current.Address {
		return nil
	}
	return a.Admin.PublishPeer(ctx, current)
}

// listenForPeers opens the port for other terminals, and returns it with the address that they should call.
// That is the local address by which the ledger is reached, with the port of the last start if that is free.
func (a *App) listenForPeers() (listener net.Listener, address string, err error) {
	if configured := os.Getenv(PeerListenEnv); configured != "" {
		listener, err = net.Listen("tcp", configured)
	} else {
		listener, err = a.listenOnLedgerRoute()
	}
	if err != nil {
		return nil, "", fmt.Errorf("listen for other terminals: %w", err)
	}
	address = listener.Addr().String()
	if local := listener.Addr().(*net.TCPAddr); local.IP.IsUnspecified() {
		address = net.JoinHostPort(a.findLocalHost(), fmt.Sprint(local.Port))
	}
	if address != a.peerIdentity.Address {
		a.peerIdentity.Address = address
		if err := a.peerIdentity.write(a.Dir); err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
	}
	return listener, cmp.Or(os.Getenv(PeerAdvertiseEnv), address), nil
}

func (a *App) listenOnLedgerRoute() (net.Listener, error) {
	host := a.findLocalHost()
	if _, port, err := net.SplitHostPort(a.peerIdentity.Address); err == nil {
		if listener, err := net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", net.JoinHostPort(host, "0"))
}

// findLocalHost returns the local IP address of the route to the ledger. Without a route, it returns the one of
// the last start, or else the loopback address.
func (a *App) findLocalHost() string {
	_, addressList, _ := strings.Cut(parseAddress(a.Settings.MySQL).endpoint, "(")
	addressList, _, _ = strings.Cut(addressList, ")")
	ledgerHost, _, _ := strings.Cut(addressList, ",")
	if host, _, err := net.SplitHostPort(ledgerHost); err == nil {
		ledgerHost = host
	}
	// Connecting a UDP socket selects the route, and sends nothing. The port does not matter.
	connection, err := net.DialTimeout("udp", net.JoinHostPort(ledgerHost, "1"), routeLookupTimeout)
	if err != nil {
		previousHost, _, _ := net.SplitHostPort(a.peerIdentity.Address)
		return cmp.Or(previousHost, "127.0.0.1")
	}
	defer connection.Close()
	return connection.LocalAddr().(*net.UDPAddr).IP.String()
}

// servePeers serves other terminals until Close, and returns the address that they should call. A terminal that
// cannot listen still sells, and can still call the others, so that is only logged.
func (a *App) servePeers() (address string) {
	if a.Settings.IsStandalone() || !a.Settings.Terminal.Kind.SellsOffline() {
		return ""
	}
	listener, address, err := a.listenForPeers()
	if err != nil {
		a.Client.Log.Error("other terminals cannot get this one's seats during an outage", "cause", err)
		return ""
	}
	a.Seller.stopServingPeers = a.Peers.Serve(listener, address, a.Seller.getPeerStatus)
	return address
}
