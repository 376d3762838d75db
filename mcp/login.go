package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/mcp/internal/oauth"
)

// Login logs in to a server with OAuth, and then starts it afresh. It calls
// visit with the page that the user must open, and waits for their browser.
func (c *Client) Login(ctx context.Context, name string, visit func(page string)) error {
	p, err := c.loginPeer(name)
	if err != nil {
		return err
	}
	if err := p.verify(); err != nil {
		return err
	}
	login := &oauth.Login{ClientID: p.ClientID, ClientSecret: p.ClientSecret, MetadataURL: p.ClientMetadataURL, Port: p.CallbackPort, Visit: visit}
	target := p.target()
	target.Auth = login.CaptureChallenge
	// This connection is expected to fail: it only obtains the server's challenge.
	probeCtx, cancel := withStartLimit(ctx)
	defer cancel()
	if l, err := link.Dial(probeCtx, p.sdkClient(nil), target); err == nil {
		_, _ = l.ListTools(probeCtx, nil)
		l.Close()
	}
	if err := login.Run(ctx, p.account); err != nil {
		return fmt.Errorf("logging in to %s: %w", name, err)
	}
	return c.Enable(name, true)
}

// Logout stops a server and forgets its login.
func (c *Client) Logout(name string) error {
	p, err := c.loginPeer(name)
	if err != nil {
		return err
	}
	return errors.Join(c.Enable(name, false), p.account.Logout())
}

func (c *Client) loginPeer(name string) (*peer, error) {
	p, err := c.peer(name)
	switch {
	case err != nil:
		return nil, err
	case p.URL == "":
		return nil, fmt.Errorf("the MCP server %s is a command, which has no login; give it a key through its env", name)
	case p.account == nil:
		return nil, errors.New("a login needs the client's LoadLogin and SaveLogin")
	}
	return p, nil
}
