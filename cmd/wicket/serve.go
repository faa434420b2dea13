package main

import (
	"crypto/tls"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/tui/printer"
)

type serveFlags struct {
	address        string
	certFile       string
	keyFile        string
	allowPlainHTTP bool
}

func (c *cli) newServeCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Sell over HTTP, for kiosks and online sellers",
		Example: `  wicket serve --listen 127.0.0.1:8080
  wicket serve --listen 0.0.0.0:8443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options := app.Options{Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))}
			return runWithApp(c.dataDir, options, func(application *app.App) error {
				return c.serveAPI(cmd, application, flags)
			})
		},
	}
	command.Flags().StringVar(&flags.address, "listen", "127.0.0.1:8080",
		"the address to listen on; port 0 takes a free one")
	command.Flags().StringVar(&flags.certFile, "tls-cert", "", "a PEM certificate, to speak HTTPS")
	command.Flags().StringVar(&flags.keyFile, "tls-key", "", "the certificate's PEM key")
	command.Flags().BoolVar(&flags.allowPlainHTTP, "plain-http", false,
		"speak HTTP to other machines, as behind a proxy that adds TLS")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsMutuallyExclusive("tls-cert", "plain-http")
	return command
}

func (c *cli) serveAPI(cmd *cobra.Command, application *app.App, flags serveFlags) error {
	scheme := "http"
	var certificate *tls.Certificate
	if flags.certFile != "" {
		keyPair, err := tls.LoadX509KeyPair(flags.certFile, flags.keyFile)
		if err != nil {
			return station.Errorf(station.CodeInvalid,
				"the certificate cannot be used (%v); give a PEM certificate and its key", err)
		}
		scheme = "https"
		certificate = &keyPair
	}
	sales, err := application.StartSales()
	if err != nil {
		return err
	}
	listener, err := flags.listen()
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	printLine(cmd, scheme+"://"+address)
	application.Client.Log.Info("serving", "terminal", sales.Terminal.Name, "address", address, "mode", sales.Mode())
	spooler := printer.NewSpooler(application.Dir, c.language)
	defer spooler.Close()
	return httpapi.Serve(cmd.Context(), listener, certificate, httpapi.Options{Sales: sales, Printer: spooler})
}

// listen rejects an address other than loopback unless TLS or --plain-http is given.
func (f serveFlags) listen() (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", f.address)
	if err != nil {
		return nil, newListenError(f.address, err)
	}
	if !address.IP.IsLoopback() && f.certFile == "" && !f.allowPlainHTTP {
		return nil, station.Errorf(station.CodeInvalid, "on %s, tokens would cross the network in the clear; "+
			"add --tls-cert and --tls-key, or --plain-http if a proxy adds TLS", f.address)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, newListenError(f.address, err)
	}
	return listener, nil
}

func newListenError(address string, cause error) error {
	return station.Errorf(station.CodeInvalid,
		"cannot listen on %s (%v); choose another address with --listen, such as 127.0.0.1:8081", address, cause)
}
