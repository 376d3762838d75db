package packs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const manifestFile = "pack.toml"

func (p *Pack) readManifest(data []byte) error {
	var manifest struct {
		Name, Description string
		Settings          map[string]string
	}
	text, err := textfile.Decode(data)
	if err == nil {
		err = toml.Unmarshal(text, &manifest)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return fmt.Errorf("%s:%d:%d: %w", manifestFile, line, column, err)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", manifestFile, err)
	case !isPackName(manifest.Name):
		return fmt.Errorf("%s: the name %q will not do; use up to 64 letters, digits, hyphens, underscores and dots", manifestFile, manifest.Name)
	case strings.TrimSpace(manifest.Description) == "":
		return fmt.Errorf("%s: it has no description", manifestFile)
	}
	p.Name, p.Description, p.Defaults = manifest.Name, strings.TrimSpace(manifest.Description), manifest.Settings
	return nil
}

func isPackName(name string) bool {
	return regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`).MatchString(name)
}

// applySettings replaces {{NAME}} by a setting's value, and {{NAME.host}} by the host
// and port of that URL. It runs before the trial, so the user approves the result. A
// chosen setting that the pack does not declare is ignored.
func (p *Pack) applySettings(chosen map[string]string) error {
	var pairs []string
	p.Settings = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Defaults)) {
		value := cmp.Or(chosen[name], p.Defaults[name])
		if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`\\", r) }) {
			return fmt.Errorf("the setting %s may hold no space, quote or backslash", name)
		}
		if chosen[name] != "" {
			p.Settings[name] = value
		}
		pairs = append(pairs, "{{"+name+"}}", value)
		host := "{{" + name + ".host}}"
		if u, err := url.Parse(value); err == nil && u.Host != "" && u.User == nil {
			pairs = append(pairs, host, u.Host)
		} else if p.mentions(host) {
			return fmt.Errorf("the setting %s must be a URL with no login, such as https://example.com", name)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	for name, f := range p.files {
		p.files[name] = file{[]byte(replacer.Replace(string(f.data))), f.mode}
	}
	for name, definition := range p.servers {
		p.servers[name] = replacer.Replace(definition)
	}
	return nil
}

// mentions reports whether text occurs in a file or a server of the pack.
func (p *Pack) mentions(text string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.files)), func(f file) bool { return bytes.Contains(f.data, []byte(text)) }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(p.servers)), func(definition string) bool { return strings.Contains(definition, text) })
}
