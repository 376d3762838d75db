package config

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// topKey reads one top-level key. Each key decides how far a workspace is
// believed: plain needs a trusted folder, guarded needs approval as well, and
// usersOwn never comes from a workspace.
func (l layer) topKey(key string, v value) {
	switch c := l.c; key {
	case "model":
		guarded(l, v, &c.Model, v.text())
	case "small_model":
		guarded(l, v, &c.SmallModel, v.text())
	case "mode":
		l.mode(v)
	case "thinking":
		plain(l, v, &c.Thinking, v.oneOf("off", "low", "medium", "high"))
	case "max_steps":
		plain(l, v, &c.MaxSteps, v.count())
	case "max_cost":
		l.maxCost(v)
	case "context_window":
		plain(l, v, &c.ContextWindow, v.count())
	case "tool_budget":
		plain(l, v, &c.ToolBudget, int(v.size()))
	case "first_token_timeout":
		plain(l, v, &c.FirstTokenTimeout, v.duration())
	case "idle_timeout":
		plain(l, v, &c.IdleTimeout, v.duration())
	case "base_url", "local", "providers":
		if l.usersOwn(v) {
			l.endpoint(key, v)
		}
	case "models":
		l.models(v)
	case "permissions":
		l.permissions(v)
	case "hooks":
		l.hooks(v)
	case "language_servers":
		l.languageServers(v)
	case "plugins":
		l.plugins(v)
	case "web_fetch":
		l.webFetch(v)
	case "tui":
		l.tui(v)
	case "telegram":
		if l.usersOwn(v) { // the bot's token goes to this address
			l.telegram(v)
		}
	default:
		v.unknown()
	}
}

func (l layer) telegram(table value) {
	for key, v := range table.fields() {
		if key == "api_url" {
			plain(l, v, &l.c.TelegramURL, v.text())
		} else {
			v.unknown()
		}
	}
}

func (l layer) mode(v value) {
	switch mode, err := ParseMode(v.text()); {
	case err != nil:
		v.fail("%v", err)
	case mode == trust.Full && l.store != nil:
		v.warn("mode full is ignored: a workspace cannot set it; pass --mode full")
	default:
		guarded(l, v, &l.c.Mode, mode)
	}
}

// maxCost lets a trusted workspace lower the user's cap, but not raise it unasked.
func (l layer) maxCost(v value) {
	if cost := v.number(); l.userMaxCost > 0 && (cost == 0 || cost > l.userMaxCost) {
		guarded(l, v, &l.c.MaxCost, cost)
	} else {
		plain(l, v, &l.c.MaxCost, cost)
	}
}

func (l layer) endpoint(key string, v value) {
	switch key {
	case "local":
		plain(l, v, &l.c.Local, v.boolean())
	case "base_url":
		x := expander{c: l.c}
		if plain(l, v, &l.c.BaseURL, x.expand(v.text())); x.err != nil {
			v.fail("base_url: %v", x.err)
		}
	default:
		for name, table := range v.fields() {
			l.c.Providers[name] = l.provider(table)
		}
	}
}

func (l layer) provider(table value) (p Provider) {
	x := expander{c: l.c}
	for key, v := range table.fields() {
		switch key {
		case "base_url":
			p.BaseURL = x.expand(v.text())
		case "api_key":
			p.APIKey = x.expand(v.text())
			x.noteSecret(key, p.APIKey)
		case "api_key_command":
			p.KeyCommand = v.text()
		case "protocol":
			p.Protocol = v.oneOf("chat", "responses", "anthropic", "gemini")
		case "headers":
			p.Headers = x.expandAll(v.textTable())
		default:
			v.unknown()
		}
		if x.err != nil && p.Err == nil {
			p.Err = v.place("%s: %v", v.path, x.err)
		}
	}
	return p
}

// models need approval in a workspace, because a false price would defeat max_cost.
func (l layer) models(tables value) {
	for name, table := range tables.entries() {
		m := l.c.Models[name]
		for key, v := range table.fields() {
			switch key {
			case "context_window":
				m.Window = v.count()
			case "max_output_tokens":
				m.MaxOutput = v.count()
			case "like":
				m.Like = v.text()
			case "input_price":
				m.InputPrice = new(v.number())
			case "cached_price":
				m.CachedPrice = new(v.number())
			case "output_price":
				m.OutputPrice = new(v.number())
			case "images":
				m.Images = new(v.boolean())
			default:
				v.unknown()
			}
		}
		if l.approved(table) {
			l.c.Models[name] = m
		}
	}
}

func (l layer) permissions(table value) {
	for effect, list := range table.fields() {
		if effect != "allow" && effect != "ask" && effect != "deny" {
			list.fail("unknown key %s; [permissions] takes allow, ask and deny, and other keys belong above it", list.path)
			continue
		}
		for _, v := range list.elements() {
			r, err := rule.Parse(v.text())
			if err != nil {
				v.fail("bad %s rule %s: %v", effect, v, err)
				continue
			}
			item := trust.Item{Kind: effect + " rule", Name: r.String()}
			if effect == "allow" {
				item.Content = r.String() + "\n"
			}
			if l.offer(item, r.String()) {
				l.addRule(effect, r, v.origin())
			}
		}
	}
}

func (l layer) hooks(tables value) {
	var all []Hook
	for _, table := range tables.elements() {
		var h Hook
		for key, v := range table.fields() {
			switch key {
			case "event":
				h.Event = v.oneOf("screen", "contribute", "toolcall", "toolresult", "followup")
			case "match":
				h.Match = v.text()
				if r, err := rule.Parse(h.Match); h.Match != "" && (err != nil || r.Kind != rule.Tool) {
					v.fail("match is %s; it should be one tool's name, with * as wildcard", v)
				}
			case "command":
				h.Command = v.text()
			case "timeout":
				h.Timeout = v.duration()
			default:
				v.unknown()
			}
		}
		if h.Event == "" || h.Command == "" {
			table.fail("a hook needs an event and a command")
			continue
		}
		h.Origin = table.origin()
		all = append(all, h)
	}
	l.admitHooks(all)
}

func (l layer) languageServers(tables value) {
	for name, table := range tables.entries() {
		s := LanguageServer{Name: name, Source: Source{Origin: table.origin()}}
		for key, v := range table.fields() {
			switch key {
			case "command":
				if s.Command = v.texts(); len(s.Command) == 1 {
					s.Command = strings.Fields(s.Command[0])
				}
			case "extensions":
				for _, ext := range v.texts() {
					s.Extensions = append(s.Extensions, "."+strings.TrimLeft(ext, "*."))
				}
			case "disabled":
				s.Disabled = v.boolean()
			default:
				v.unknown()
			}
		}
		if !s.Disabled && (len(s.Command) == 0 || len(s.Extensions) == 0) {
			table.fail("the language server %s needs a command and extensions", name)
			continue
		}
		l.admitLanguageServer(s, fmt.Sprintf("%s = %s", name, table))
	}
}

func (l layer) plugins(table value) {
	for key, v := range table.fields() {
		switch p := &l.c.Plugins; key {
		case "timeout":
			plain(l, v, &p.Timeout, v.duration())
		case "max_memory":
			plain(l, v, &p.MemoryBytes, v.size())
		case "max_output":
			plain(l, v, &p.OutputBytes, v.size())
		case "max_source":
			plain(l, v, &p.SourceBytes, v.size())
		case "native":
			plain(l, v, &p.Native, v.boolean())
		default:
			v.unknown()
		}
	}
}

func (l layer) webFetch(table value) {
	for key, v := range table.fields() {
		if key != "allow_private" {
			v.unknown()
		} else if hosts := v.texts(); l.approved(v) {
			l.c.PrivateHosts = append(l.c.PrivateHosts, hosts...)
		}
	}
}

func (l layer) tui(table value) {
	for key, v := range table.fields() {
		switch t := &l.c.TUI; key {
		case "theme":
			plain(l, v, &t.Theme, v.oneOf("auto", "dark", "light"))
		case "status":
			plain(l, v, &t.Status, v.texts())
		case "notify":
			plain(l, v, &t.Notify, v.oneOf("bell", "desktop", "off"))
		case "notify_after":
			plain(l, v, &t.NotifyAfter, v.duration())
		case "plain":
			plain(l, v, &t.Plain, v.boolean())
		default:
			v.unknown()
		}
	}
}
