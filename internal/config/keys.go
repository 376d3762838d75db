package config

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// readKey reads one top-level key. What a workspace needs in order to set a key shows
// in the function used: setIfTrusted, setIfApproved, or userOnly for never.
func (l layer) readKey(key string, v value) {
	switch c := l.c; key {
	case "model":
		setIfApproved(l, v, &c.Model, v.text())
	case "small_model":
		setIfApproved(l, v, &c.SmallModel, v.text())
	case "mode":
		l.mode(v)
	case "thinking":
		setIfTrusted(l, v, &c.Thinking, v.oneOf("off", "low", "medium", "high"))
	case "max_steps":
		setIfTrusted(l, v, &c.MaxSteps, v.count())
	case "max_cost":
		l.maxCost(v)
	case "context_window":
		setIfTrusted(l, v, &c.ContextWindow, v.count())
	case "tool_budget":
		setIfTrusted(l, v, &c.ToolBudget, int(v.size()))
	case "first_token_timeout":
		setIfTrusted(l, v, &c.FirstTokenTimeout, v.duration())
	case "idle_timeout":
		setIfTrusted(l, v, &c.IdleTimeout, v.duration())
	case "base_url", "local", "providers":
		if l.userOnly(v) {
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
		if l.userOnly(v) { // the bot's token goes to this address
			l.telegram(v)
		}
	default:
		v.unknown()
	}
}

func (l layer) telegram(table value) {
	for key, v := range table.fields() {
		if key == "api_url" {
			setIfTrusted(l, v, &l.c.TelegramURL, v.text())
		} else {
			v.unknown()
		}
	}
}

func (l layer) mode(v value) {
	switch mode, err := ParseMode(v.text()); {
	case err != nil:
		v.fail("%v", err)
	case mode == trust.Full && l.approvals != nil:
		v.warn("mode full is ignored: a workspace cannot set it; pass --mode full")
	default:
		setIfApproved(l, v, &l.c.Mode, mode)
	}
}

// maxCost lets a trusted workspace lower the user's cap, but not raise it unasked.
func (l layer) maxCost(v value) {
	if cost := v.number(); l.userMaxCost > 0 && (cost == 0 || cost > l.userMaxCost) {
		setIfApproved(l, v, &l.c.MaxCost, cost)
	} else {
		setIfTrusted(l, v, &l.c.MaxCost, cost)
	}
}

func (l layer) endpoint(key string, v value) {
	switch key {
	case "local":
		setIfTrusted(l, v, &l.c.Local, v.boolean())
	case "base_url":
		x := expander{c: l.c}
		if setIfTrusted(l, v, &l.c.BaseURL, x.expand(v.text())); x.err != nil {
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
			p.Err = v.errorAt("%s: %v", v.path, x.err)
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
		if l.offerSetting(table) {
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
	l.addHooks(all)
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
		l.addLanguageServer(s, fmt.Sprintf("%s = %s", name, table))
	}
}

func (l layer) plugins(table value) {
	for key, v := range table.fields() {
		switch p := &l.c.Plugins; key {
		case "timeout":
			setIfTrusted(l, v, &p.Timeout, v.duration())
		case "max_memory":
			setIfTrusted(l, v, &p.MemoryBytes, v.size())
		case "max_output":
			setIfTrusted(l, v, &p.OutputBytes, v.size())
		case "max_source":
			setIfTrusted(l, v, &p.SourceBytes, v.size())
		case "native":
			setIfTrusted(l, v, &p.Native, v.boolean())
		default:
			v.unknown()
		}
	}
}

func (l layer) webFetch(table value) {
	for key, v := range table.fields() {
		if key != "allow_private" {
			v.unknown()
		} else if hosts := v.texts(); l.offerSetting(v) {
			l.c.PrivateHosts = append(l.c.PrivateHosts, hosts...)
		}
	}
}

func (l layer) tui(table value) {
	for key, v := range table.fields() {
		switch t := &l.c.TUI; key {
		case "theme":
			setIfTrusted(l, v, &t.Theme, v.oneOf("auto", "dark", "light"))
		case "status":
			setIfTrusted(l, v, &t.Status, v.texts())
		case "notify":
			setIfTrusted(l, v, &t.Notify, v.oneOf("bell", "desktop", "off"))
		case "notify_after":
			setIfTrusted(l, v, &t.NotifyAfter, v.duration())
		case "plain":
			setIfTrusted(l, v, &t.Plain, v.boolean())
		default:
			v.unknown()
		}
	}
}
