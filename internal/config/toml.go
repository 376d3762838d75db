package config

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// document is a parsed TOML file that knows where each of its values stands.
type document struct {
	name string
	text []byte
	root map[string]any
	// offsets are keyed by paths such as "hooks.0.event".
	offsets map[string]int

	// err is the first fault that reading the values found.
	err      error
	warnings []string
}

func parseTOML(name string, text []byte) (*document, error) {
	d := &document{name: name, text: text, offsets: map[string]int{}}
	if err := toml.Unmarshal(text, &d.root); err != nil {
		return nil, d.syntaxError(err)
	}
	var p unstable.Parser
	p.Reset(text)
	table, lengths := "", map[string]int{}
	for p.NextExpression() {
		switch node := p.Expression(); node.Kind {
		case unstable.Table:
			table = d.indexKey("", node)
		case unstable.ArrayTable:
			array := d.indexKey("", node)
			table = joinKey(array, strconv.Itoa(lengths[array]))
			lengths[array]++
			d.offsets[table] = int(node.Child().Raw.Offset)
		case unstable.KeyValue:
			d.indexValue(d.indexKey(table, node), node.Value())
		}
	}
	return d, nil
}

func (d *document) syntaxError(err error) error {
	e := textfile.Error{File: d.name, Line: 1, Column: 1, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, e.Column = decode.Position()
	}
	if lines := bytes.Split(d.text, []byte("\n")); e.Line <= len(lines) {
		switch line := lines[e.Line-1]; {
		case bytes.ContainsAny(line, "“”‘’"):
			e.Message += `; use straight quotes (") and not curly ones`
		case bytes.ContainsAny(line, "\u00A0\u202F\u200B"):
			e.Message += "; the line holds a no-break or zero-width space"
		case bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")):
			e.Message += "; a comment in TOML begins with #"
		}
	}
	return &e
}

func (d *document) indexKey(path string, node *unstable.Node) string {
	for key := node.Key(); key.Next(); {
		path = joinKey(path, string(key.Node().Data))
		if _, seen := d.offsets[path]; !seen {
			d.offsets[path] = int(key.Node().Raw.Offset)
		}
	}
	return path
}

func (d *document) indexValue(path string, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		child := children.Node()
		if node.Kind == unstable.InlineTable {
			d.indexValue(d.indexKey(path, child), child.Value())
			continue
		}
		element := joinKey(path, strconv.Itoa(i))
		d.offsets[element] = cmp.Or(int(child.Raw.Offset), d.offsets[path])
		d.indexValue(element, child)
	}
}

func joinKey(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
