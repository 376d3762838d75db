package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/mcp"
)

func (e *env) mcpCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "Start each MCP server and show how it does", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.withSession(withoutNotices("mcp"), func(session *app.Session) error { return e.listServers(cmd.Context(), session) })
		},
	}
	serve := &cobra.Command{
		Use: "serve", Short: "Offer the forge and forged tools to another agent", Args: cobra.NoArgs,
		Long: "Offer the forge and forged tools to another agent, as an MCP server on standard\n" +
			"input and output. It needs no model. The mode is auto unless one is set.",
		Example: "  claude mcp add mentask -- mentask mcp serve",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.withSession(func(o *app.Options) { o.Interactive = true }, func(session *app.Session) error {
				return session.ServeMCP(cmd.Context(), e.stdin, e.stdout)
			})
		},
	}
	return group("mcp", "Use MCP servers, or be one", list, e.mcpAddCommand(), e.mcpRemoveCommand(), serve,
		e.serverCommand("log", "Start an MCP server and show its standard error", e.showServerLog),
		e.serverCommand("login", "Log in to an MCP server with OAuth", e.loginToServer),
		e.serverCommand("logout", "Forget the login to an MCP server", func(_ context.Context, session *app.Session, name string) error {
			return session.LogoutMCP(name)
		}))
}

// serverCommand makes a command that acts on the one approved server that its argument
// names. It starts no server before run.
func (e *env) serverCommand(verb, short string, run func(context.Context, *app.Session, string) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withSession(nil, func(session *app.Session) error {
				session.StartMCP(func(string) bool { return false })
				switch s := serverStatus(session, args[0]); s.State {
				case "":
					return usageErrorf(`there is no MCP server named %q; see "mentask mcp list"`, args[0])
				case "untrusted":
					return fmt.Errorf("the MCP server %s is not approved; %s", s.Name, s.Error)
				}
				return run(cmd.Context(), session, args[0])
			})
		},
	}
}

func serverStatus(session *app.Session, name string) mcp.Status {
	for _, s := range session.MCPServers() {
		if s.Name == name {
			return s
		}
	}
	return mcp.Status{}
}

func (e *env) listServers(ctx context.Context, session *app.Session) error {
	type listed struct {
		mcp.Status
		Scope  string `json:"scope"`
		Target string `json:"target"`
	}
	if session.WaitMCP(ctx); ctx.Err() != nil {
		return &exitError{code: exitInterrupted}
	}
	var all []listed
	cfg := session.Config()
	for _, s := range session.MCPServers() {
		item := listed{Status: s, Scope: "workspace"}
		if i := slices.IndexFunc(cfg.Servers, func(c config.Server) bool { return c.Name == s.Name }); i >= 0 && s.State != "untrusted" {
			item.Scope, item.Target = cfg.Servers[i].Scope, session.Scrub(cfg.Servers[i].Summary)
		}
		all = append(all, item)
	}
	if len(all) == 0 && !e.json {
		fmt.Fprintln(e.stderr, `No MCP server is configured; see "mentask mcp add --help".`)
	}
	return printList(e, all, "NAME SCOPE STATE TOOLS TOKENS DETAIL", func(s listed) []string {
		detail := cmp.Or(s.Error, s.Target)
		if len(s.Skipped) > 0 {
			detail += "; left out " + strings.Join(s.Skipped, "; ")
		}
		return []string{s.Name, s.Scope, s.State, strconv.Itoa(len(s.Tools)), strconv.Itoa(s.Tokens), detail}
	})
}

func (e *env) showServerLog(ctx context.Context, session *app.Session, name string) error {
	if err := session.EnableMCP(name, true); err != nil {
		return err
	}
	session.WaitMCP(ctx)
	state := serverStatus(session, name).State
	// Only once the server has ended is all that it wrote sure to have arrived.
	if err := session.EnableMCP(name, false); err != nil {
		return err
	}
	fmt.Fprint(e.stdout, termtext.Clean(serverStatus(session, name).Log))
	if state != "ready" {
		return &exitError{code: exitFailed}
	}
	return nil
}

func (e *env) loginToServer(ctx context.Context, session *app.Session, name string) error {
	err := session.LoginMCP(ctx, name, func(page string) {
		fmt.Fprintf(e.stderr, "Open this page to log in:\n\n  %s\n\n", termtext.Line(page))
		openBrowser(session.Config().Getenv("BROWSER"), session.ChildEnv(), page)
	})
	if err != nil {
		return errors.New(session.Scrub(err.Error()))
	}
	fmt.Fprintf(e.stdout, "Logged in to %s.\n", termtext.Line(name))
	return nil
}
