package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/vault"
)

// expander fills in variables, in the syntaxes of all the programs whose
// settings people paste: ${NAME}, ${NAME:-default}, ${env:NAME}, $NAME,
// ${workspaceFolder} and ${userHome}.
type expander struct {
	c *Config
	// folder, if set, stands for the workspace.
	folder string
	// err is about the first variable that was missing.
	err error
}

func (x *expander) expand(text string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		if end := strings.IndexByte(after, '}'); strings.HasPrefix(after, "{") && end > 0 {
			b.WriteString(x.braced(after[1:end]))
			text = after[end+1:]
			continue
		}
		// A bare dollar may well be part of a password or a script, so only a
		// variable that is set replaces it.
		name := after[:len(after)-len(strings.TrimLeft(after, nameCharacters))]
		value, ok := x.variable(name)
		if !ok {
			value = "$" + name
		}
		b.WriteString(value)
		text = after[len(name):]
	}
}

const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

func (x *expander) braced(inner string) string {
	switch inner {
	case "workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR":
		return cmp.Or(x.folder, x.c.Dirs.Workspace)
	case "workspaceFolderBasename":
		return filepath.Base(cmp.Or(x.folder, x.c.Dirs.Workspace))
	case "userHome":
		return x.c.Dirs.Home
	case "pathSeparator", "/":
		return "/"
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	value, ok := x.variable(name)
	switch {
	case value == "" && hasFallback:
		return fallback
	case ok || x.err != nil:
	case strings.HasPrefix(name, "input:"):
		x.err = fmt.Errorf("${%s} is a prompt of VS Code; name an environment variable instead, as in ${TOKEN}", inner)
	default:
		x.err = fmt.Errorf("the variable %s is not set; export it, or give a default as in ${%[1]s:-value}", name)
	}
	return value
}

func (x *expander) variable(name string) (string, bool) {
	value, ok := x.c.env.lookup(name)
	x.noteSecret(name, value)
	return value, ok && name != ""
}

func (x *expander) expandAll(values map[string]string) map[string]string {
	for name, text := range values {
		values[name] = x.expand(text)
		x.noteSecret(name, strings.TrimPrefix(values[name], "Bearer "))
	}
	return values
}

// path is expand for a path, which may also start with "~/".
func (x *expander) path(text string) string {
	if strings.HasPrefix(text, "~/") {
		return x.c.Dirs.Home + x.expand(text[1:])
	}
	return x.expand(text)
}

// noteSecret adds value to the secrets to scrub if its name suggests one. Scrubbing
// every variable would not do: that of ${HOME} would garble every path.
func (x *expander) noteSecret(name, value string) {
	for word := range strings.FieldsFuncSeq(strings.ToUpper(name), func(c rune) bool { return c == '_' || c == '-' }) {
		switch word {
		case "KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PAT", "AUTHORIZATION", "COOKIE":
			if value != "" && value[0] != '/' && !vault.IsLookupKey(name, value) && !slices.Contains(x.c.SecretValues, value) {
				x.c.SecretValues = append(x.c.SecretValues, value)
			}
		}
	}
}
