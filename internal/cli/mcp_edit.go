package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

// serverFlags are those of "mcp add".
type serverFlags struct {
	env, headers []string
	transport    string
	workspace    bool
}

func (e *env) mcpAddCommand() *cobra.Command {
	var f serverFlags
	cmd := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND [ARG...])", Short: "Add an MCP server to mcp.json", Args: cobra.MinimumNArgs(2),
		Long: "Add an MCP server to your own mcp.json, or to the workspace's. Write a secret as\n" +
			"'${NAME}', in single quotes, to have it read from the environment at each start.",
		Example: "  mentask mcp add files -- npx -y @modelcontextprotocol/server-filesystem .\n" +
			"  mentask mcp add tracker https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'",
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := f.server(args[0], args[1], args[2:])
			if err != nil {
				return err
			}
			return e.addServer(s, f.workspace)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; a command with flags goes after --, as in: mentask mcp add NAME -- npx -y PACKAGE", err)
	})
	cmd.Flags().StringArrayVarP(&f.env, "env", "e", nil, "a variable for the command, as `NAME=VALUE`")
	cmd.Flags().StringArrayVarP(&f.headers, "header", "H", nil, "a header for the URL, as `'NAME: VALUE'`")
	cmd.Flags().StringVarP(&f.transport, "transport", "t", "", "for a URL, `http` or sse (default: whichever works)")
	cmd.Flags().BoolVar(&f.workspace, "workspace", false, "add it to .mentask/mcp.json, to be committed")
	return cmd
}

func (f serverFlags) server(name, target string, args []string) (s config.Server, err error) {
	s = config.Server{Name: name, Transport: f.transport}
	isURL := strings.HasPrefix(strings.ToLower(target), "http://") || strings.HasPrefix(strings.ToLower(target), "https://")
	switch {
	case strings.TrimSpace(name) == "" || strings.Contains(name, "://"):
		return s, usageErrorf("give the server a name first, as in: mentask mcp add NAME URL")
	case isURL && (len(args) > 0 || len(f.env) > 0):
		return s, usageErrorf("a server at a URL takes no arguments and no --env; use --header")
	case isURL && !slices.Contains([]string{"", "http", "sse"}, f.transport):
		return s, usageErrorf("the transport for a URL is http or sse, not %q", f.transport)
	case isURL:
		s.URL = target
		s.Headers, err = namedValues("--header", f.headers, ":")
	case len(f.headers) > 0 || f.transport != "" && f.transport != "stdio":
		return s, usageErrorf("--header and --transport are for a URL, which begins with http:// or https://")
	default:
		s.Command, s.Args = target, args
		s.Env, err = namedValues("--env", f.env, "=")
	}
	return s, err
}

// namedValues does not quote a faulty entry, which may be a secret.
func namedValues(flag string, entries []string, separator string) (map[string]string, error) {
	values := map[string]string{}
	for _, entry := range entries {
		name, value, ok := strings.Cut(entry, separator)
		if !ok || name == "" || strings.ContainsAny(name, " \t\r\n") {
			return nil, usageErrorf("write %s as NAME%sVALUE", flag, separator)
		}
		if separator == ":" {
			value = strings.TrimSpace(value)
		}
		values[name] = value
	}
	return values, nil
}

func (e *env) addServer(s config.Server, inWorkspace bool) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	path := dirs.UserMCP()
	if inWorkspace {
		path = dirs.Project("mcp.json")
	}
	if err := config.AddServer(path, s); err != nil {
		return &exitError{exitUsage, err}
	}
	fmt.Fprintf(e.stdout, "Added %s to %s.\n", termtext.Line(s.Name), dirs.Show(path))
	if !inWorkspace {
		return nil
	}
	// What the user has just typed needs no review, but the folder still needs trust.
	store := trust.NewStore(dirs.TrustFile(), dirs.Workspace, false)
	if cfg, err := e.config(); err == nil && store.Trusted() && !config.InsideAgent() {
		for _, o := range cfg.Offers {
			if o.Item.Kind == config.ServerKind && o.Item.Name == s.Name {
				return store.Approve(o.Item)
			}
		}
	}
	fmt.Fprintln(e.stdout, "It starts once it is approved with: mentask trust")
	return nil
}

func (e *env) mcpRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove an MCP server from mcp.json", Args: cobra.ExactArgs(1),
		Long: "Remove an MCP server from the first file that has it: .mentask/mcp.json, .mcp.json,\nthen your own mcp.json.",
		RunE: func(_ *cobra.Command, args []string) error {
			dirs, err := e.dirs()
			if err != nil {
				return err
			}
			for _, path := range slices.Backward(append([]string{dirs.UserMCP()}, dirs.ProjectMCP()...)) {
				if found, err := config.RemoveServer(path, args[0]); err != nil {
					return &exitError{exitUsage, err}
				} else if found {
					fmt.Fprintf(e.stdout, "Removed %s from %s.\n", termtext.Line(args[0]), dirs.Show(path))
					return nil
				}
			}
			return usageErrorf(`there is no MCP server named %q; see "mentask mcp list"`, args[0])
		},
	}
}
