package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"rsc.io/qr"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/internal/ui/telegram"
	"github.com/mentask-go/mentask/internal/ui/web"
)

type serverOptions struct {
	web.Options
	telegram, openBrowser bool
}

func (e *env) serveCommand() *cobra.Command {
	var server serverOptions
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve this workspace to a browser, a phone or a program", Args: cobra.NoArgs,
		Example: "  mentask serve\n  mentask serve --listen 0.0.0.0:8443 --tls-cert cert.pem --tls-key key.pem",
		PreRunE: onlyByUser, // the link that it prints signs in as the owner
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := e.options()
			if err != nil {
				return err
			}
			if opts.NoSave || opts.Session.Plan || opts.Session.Continue || opts.Session.Resume != "" {
				return usageErrorf("a server keeps many conversations, so it takes no --no-save, --plan, --continue or --resume")
			}
			return e.serve(cmd.Context(), opts, server)
		},
	}
	f := cmd.Flags()
	f.StringVar(&server.Listen, "listen", "127.0.0.1:4747", "the `ADDRESS:PORT` to listen on; port 0 takes a free one")
	f.StringVar(&server.CertFile, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	f.StringVar(&server.KeyFile, "tls-key", "", "the `FILE` with that certificate's key")
	f.BoolVar(&server.Unencrypted, "unencrypted", false, "allow an address other than loopback with no TLS")
	f.StringArrayVar(&server.Hosts, "host", nil, "also answer to this `NAME`, as behind a reverse proxy")
	f.BoolVar(&server.telegram, "telegram", false, "also answer as the Telegram bot of TELEGRAM_BOT_TOKEN")
	return cmd
}

// serve runs a server until ctx ends.
func (e *env) serve(ctx context.Context, opts app.Options, server serverOptions) (err error) {
	opts.Interactive, server.Version = true, opts.Version
	w, err := app.OpenWorkspace(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	// This session only shows the workspace's notices in the terminal.
	if _, err := w.NewSession(opts.Session); err != nil {
		return err
	}
	conversations, err := hub.New(w, opts.Session)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conversations.Close()) }()
	s, err := web.Listen(conversations, server.Options)
	if err != nil {
		return err
	}
	if server.telegram {
		bot, err := telegram.Open(conversations, func(text string) { fmt.Fprintln(e.stderr, "telegram:", termtext.Line(text)) })
		if err != nil {
			return err
		}
		var polling sync.WaitGroup
		defer polling.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		polling.Go(func() { bot.Run(ctx) })
	}
	if err := e.printLink(s.URL(), s.NewLink()); err != nil {
		return err
	}
	if server.openBrowser {
		openBrowser(os.Getenv("BROWSER"), os.Environ(), s.NewLink())
	}
	return s.Serve(ctx)
}

func (e *env) printLink(url, link string) error {
	if e.json {
		return e.printJSON(struct {
			URL  string `json:"url"`
			Link string `json:"link"`
		}{url, link})
	}
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(e.stdout, "Serving at %s. This link signs one browser in, once:\n\n%s\n\n%s\nCtrl+C stops the server.\n", url, link, drawQR(code, isTerminal(e.stdout)))
	return err
}
