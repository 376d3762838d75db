// Package doctor checks what an agent depends on, and lists every hook, rule and
// limit in force with where it came from.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/llm"
)

// Status grades a finding.
type Status string

// The statuses. Only Failed keeps the agent from working as configured.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Info    Status = "info"
)

// Finding is one line of the report.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Origin is where a hook, rule or limit was set.
	Origin string `json:"origin,omitempty"`
	// Remedy is given for each warning and failure.
	Remedy string `json:"remedy,omitempty"`
	// Snippet is the text of a file that Remedy says to save.
	Snippet string `json:"snippet,omitempty"`
}

// Run opens an agent and examines it. It makes one request of a few tokens to the
// model, and starts the MCP servers.
func Run(ctx context.Context, opts app.Options) []Finding {
	opts.Session.Emit = nil // what the notices would say is reported here
	session, err := app.Open(opts)
	if _, isConfig := errors.AsType[*app.ConfigError](err); isConfig {
		return []Finding{{Check: "config", Status: Failed, Detail: err.Error(), Remedy: "mend that, then run doctor again for the other checks"}}
	} else if err != nil {
		return []Finding{{Check: "storage", Status: Failed, Detail: err.Error(), Remedy: "mend that, or run doctor with --no-save for the other checks"}}
	}
	defer session.Close()
	session.StartMCP(nil) // they start while the model is asked

	all := slices.Concat(settings(session), setup(session), keys(session), []Finding{model(ctx, session, opts), sandbox(session), interpreter(ctx, session.Forge()), toolchain(session)},
		plugins(session), servers(ctx, session), controls(ctx, session))
	for i := range all {
		all[i].Detail = session.Scrub(all[i].Detail)
	}
	return all
}

func settings(session *app.Session) []Finding {
	cfg := session.Config()
	var all []Finding
	for _, warning := range cfg.Warnings {
		all = append(all, Finding{Check: "config", Status: Warning, Detail: warning, Remedy: "correct or remove it; docs/configuration.md lists the keys"})
	}
	for _, warning := range session.IdleGuards() {
		all = append(all, Finding{Check: "config", Status: Warning, Detail: warning, Remedy: "correct the name, unless that tool is yet to be added"})
	}
	if len(all) == 0 {
		all = append(all, Finding{Check: "config", Status: OK, Detail: "no faults; your own file is " + session.Dirs().Show(session.Dirs().UserConfig())})
	}
	folder := Finding{Check: "trust", Status: OK, Detail: "this folder is trusted"}
	if !cfg.Trusted {
		folder.Detail = "this folder is not trusted, so nothing in it runs and no tool can be forged here"
	}
	if n := len(session.Review().Pending); n > 0 {
		folder.Status, folder.Remedy = Warning, `review them with "mentask trust"`
		folder.Detail += fmt.Sprintf("; items held back: %d", n)
	}
	return append(all, folder)
}

func keys(session *app.Session) []Finding {
	opts, _ := app.ProviderOptions(session.Config(), "") // the check of the model reports this error
	var found []string
	for _, service := range opts.Services() {
		source, err := provider.KeySource(opts, service)
		if err != nil {
			return []Finding{{Check: "keys", Status: Failed, Detail: err.Error(), Remedy: `move that file away and run "mentask auth login PROVIDER"`}}
		}
		if source != "" {
			found = append(found, service.Name+" ("+source+")")
		}
	}
	return []Finding{{Check: "keys", Status: OK, Detail: cmp.Or(strings.Join(found, ", "), "none; only a local model can be used")}}
}

func model(ctx context.Context, session *app.Session, given app.Options) Finding {
	ctx, cancel := context.WithTimeout(ctx, limits.DoctorModel)
	defer cancel()
	if name, ok := app.PluginModel(session.Config(), ""); ok {
		if _, err := session.Forge().Provider(name); err != nil {
			return Finding{Check: "model", Status: Failed, Detail: err.Error(), Remedy: `"mentask plugins list" shows how each plugin stands`}
		}
		return Finding{Check: "model", Status: OK, Detail: "the plugin " + name + " is loaded"}
	}
	opts, err := app.ProviderOptions(session.Config(), "")
	if err == nil {
		opts.Scrubber, opts.Debug, opts.Capture = session.Scrubber(), given.Debug, given.Capture
		var m llm.Model
		if m, err = provider.Check(ctx, opts); err == nil {
			return Finding{Check: "model", Status: OK, Detail: m.ID + " answers"}
		}
	}
	if errors.Is(err, provider.ErrNoModel) {
		return Finding{Check: "model", Status: Failed, Detail: provider.ErrNoModel.Error(), Remedy: `run "mentask auth login PROVIDER", set a key such as ANTHROPIC_API_KEY, or start a local server and pass --local`}
	}
	return Finding{Check: "model", Status: Failed, Detail: err.Error(), Remedy: `check the name with "mentask models", the key with "mentask auth list", and --base-url; --debug shows the request`}
}

func sandbox(session *app.Session) Finding {
	status := session.SandboxStatus()
	if status.Complete {
		return Finding{Check: "sandbox", Status: OK, Detail: status.Summary}
	}
	return Finding{Check: "sandbox", Status: Warning, Detail: status.Summary, Remedy: status.Remedy, Snippet: status.Profile}
}

func toolchain(session *app.Session) Finding {
	version, err := session.Forge().Toolchain()
	if err != nil {
		return Finding{Check: "toolchain", Status: Warning, Detail: err.Error(), Remedy: "plugins work without it; for native speed, put Go 1.26 or later on the PATH and leave plugins.native on"}
	}
	return Finding{Check: "toolchain", Status: OK, Detail: "plugins are also built natively, with " + version}
}

func plugins(session *app.Session) []Finding {
	var all []Finding
	loaded := 0
	for _, p := range session.Forge().List() {
		switch p.Status {
		case "loaded":
			loaded++
		case "broken":
			all = append(all, Finding{Check: "plugins", Status: Warning, Detail: p.Name + ": " + p.Reason, Remedy: fmt.Sprintf(`mend it, or run "mentask plugins rollback %s"`, p.Name)})
		}
	}
	return append([]Finding{{Check: "plugins", Status: OK, Detail: fmt.Sprintf("%d loaded", loaded)}}, all...)
}

func servers(ctx context.Context, session *app.Session) (all []Finding) {
	session.WaitMCP(ctx)
	for _, s := range session.MCPServers() {
		f := Finding{Check: "mcp", Status: Failed, Detail: s.Name + ": " + cmp.Or(s.Error, s.State)}
		switch s.State {
		case "ready":
			f.Status, f.Detail = OK, fmt.Sprintf("%s: %d tools, about %d tokens to declare", s.Name, len(s.Tools), s.Tokens)
		case "off":
			f.Status = OK
		case "untrusted":
			f.Status, f.Detail, f.Remedy = Warning, s.Name+": held back", `review it with "mentask trust"`
		case "login":
			f.Remedy = fmt.Sprintf(`run "mentask mcp login %s"`, s.Name)
		default:
			f.Remedy = fmt.Sprintf(`check its definition, and read its output with "mentask mcp log %s"`, s.Name)
		}
		all = append(all, f)
	}
	return all
}

// controls lists the hooks, rules and guards, each setting that was made, and the
// default of each limit that was not.
func controls(ctx context.Context, session *app.Session) []Finding {
	var hooks, rules, guards, bounds []Finding
	values := map[string]config.Setting{}
	all, _ := session.Controls(ctx) // only the counts can fail, and those are not shown
	for _, c := range all {
		f := Finding{Check: c.Kind, Status: Info, Detail: c.Name, Origin: c.Origin}
		switch {
		case c.Value != "":
			values[c.Name] = config.Setting{Value: c.Value, Origin: c.Origin}
		case c.Kind == "hook":
			hooks = append(hooks, f)
		case c.Kind != "rule":
			f.Detail += ": " + c.Reason
			guards = append(guards, f)
		}
	}
	for _, r := range session.Rules() { // allow rules too
		rules = append(rules, Finding{Check: "rule", Status: Info, Detail: r.Effect + " " + r.Text, Origin: r.Origin})
	}
	for _, s := range session.Config().Settings {
		values[s.Key] = s
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		bounds = append(bounds, Finding{Check: "setting", Status: Info, Detail: key + " = " + values[key].Value, Origin: cmp.Or(values[key].Origin, "default")})
	}
	return slices.Concat(hooks, rules, guards, bounds)
}
