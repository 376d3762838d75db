package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Set gives a key such as "model" or "tui.theme" a string value in the user's
// config.toml, and leaves the rest of the file as it is. It changes nothing if
// the file, or the result, would not load.
func Set(dirs paths.Dirs, key, text string) error {
	name := dirs.Show(dirs.UserConfig())
	return textfile.Update(dirs.UserConfig(), 0o600, func(old []byte) ([]byte, error) {
		if _, err := parseTOML(name, old); err != nil {
			return nil, fmt.Errorf("%w; mend that first, the file was not changed", err)
		}
		edited := setKey(old, key, indentJSON(text, "", "")) // a JSON string is a TOML string
		if err := (layer{c: defaults(Options{Dirs: dirs})}).applyTOML(name, edited); err != nil {
			return nil, fmt.Errorf("%s was not set: %w", key, err)
		}
		return edited, nil
	})
}

func setKey(text []byte, key, literal string) []byte {
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
	}
	wanted, leaf := "", key
	if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
		wanted, leaf = key[:dot], key[dot+1:]
	}
	var p unstable.Parser
	p.Reset(text)
	// A new key goes at the very top, which is before every table, or just
	// under its own table's header.
	table, at, line := "", len(text), fmt.Sprintf("\n[%s]\n%s = %s\n", wanted, leaf, literal)
	if wanted == "" {
		at, line = 0, key+" = "+literal+"\n"
	}
	for p.NextExpression() {
		node := p.Expression()
		name, start := keyOf(node)
		switch {
		case node.Kind != unstable.KeyValue:
			if table = name; table == wanted {
				at, line = start+bytes.IndexByte(text[start:], '\n')+1, leaf+" = "+literal+"\n"
			}
		case joinKey(table, name) == key:
			raw := node.Value().Raw
			return slices.Concat(text[:raw.Offset], []byte(literal), text[raw.Offset+raw.Length:])
		case table == "" && strings.HasPrefix(name, wanted+"."):
			at, line = start, key+" = "+literal+"\n"
		}
	}
	return slices.Concat(text[:at], []byte(line), text[at:])
}

func keyOf(node *unstable.Node) (name string, offset int) {
	for key := node.Key(); key.Next(); {
		if name == "" {
			offset = int(key.Node().Raw.Offset)
		}
		name = joinKey(name, canonicalKey(string(key.Node().Data)))
	}
	return name, offset
}
