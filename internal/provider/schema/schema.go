// Package schema adapts a tool's JSON Schema to what the services accept.
//
// An adapted schema may allow more than the original, never less: arguments are
// checked against the original before a tool runs.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Dialect is how much of JSON Schema a service understands.
type Dialect int

// The dialects.
const (
	// Full takes anything below the root, which must be a plain object.
	Full Dialect = iota
	// Simple is for Gemini and local servers. It has no references, const,
	// format, exclusive bounds or oneOf.
	Simple
)

type object = map[string]any

// Adapt returns raw in a dialect. A schema that needs no change keeps its bytes,
// and so the order of its properties, which models follow.
func Adapt(raw json.RawMessage, dialect Dialect) (json.RawMessage, error) {
	if len(bytes.TrimSpace(raw)) == 0 {
		raw = json.RawMessage("{}")
	}
	var doc any
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	if dec.Decode(&doc) != nil || !json.Valid(raw) {
		return nil, errors.New("its schema is not valid JSON")
	}
	a := adapter{doc: doc, dialect: dialect}
	root := a.root()
	if a.err != nil {
		return nil, a.err
	}
	if !a.changed {
		return raw, nil
	}
	return textfile.EncodeJSON(root)
}

type adapter struct {
	doc     any
	dialect Dialect
	changed bool
	err     error
	// open holds the references being written out, to notice recursion.
	open  []string
	nodes int
}

func (a *adapter) root() object {
	root, _ := a.doc.(object)
	if a.doc == false || root == nil && a.doc != nil && a.doc != true {
		a.err = errors.New("its schema is not an object")
		return nil
	}
	if hasAny(root, "$ref", "allOf", "anyOf", "oneOf") {
		a.dialect = Simple // merging would move what references point to
	}
	a.open = []string{"#"}
	root = a.flatten(a.node(a.doc))
	if !allowsObject(root) {
		a.err = fmt.Errorf("its arguments have type %v, and models can only send an object", root["type"])
	}
	if root["type"] != "object" {
		a.set(root, "type", "object")
	}
	if _, ok := root["properties"].(object); !ok {
		a.set(root, "properties", object{})
	}
	a.drop(root, "enum", "not")
	return root
}

// node returns an adapted copy of one schema.
func (a *adapter) node(v any) object {
	if a.nodes++; a.nodes > limits.SchemaNodes && a.err == nil {
		a.err = fmt.Errorf("its schema has more than %d parts", limits.SchemaNodes)
	}
	source, ok := v.(object)
	if !ok || a.err != nil {
		a.changed = true // some services refuse a bare true
		return object{}
	}
	s := maps.Clone(source)
	a.drop(s, "$schema")
	if a.dialect == Simple {
		a.simplify(s)
	}
	a.children(s)
	if _, ok := s["required"].([]any); !ok {
		a.drop(s, "required")
	}
	if hasType(s, "array") && s["items"] == nil {
		a.set(s, "items", object{})
	}
	if ref, ok := s["$ref"].(string); ok {
		a.follow(s, ref)
	}
	return s
}

func (a *adapter) children(s object) {
	for key, value := range s {
		switch key {
		case "properties", "patternProperties", "$defs", "definitions":
			named, ok := value.(object)
			if !ok {
				a.drop(s, key)
				continue
			}
			adapted := make(object, len(named))
			for _, name := range slices.Sorted(maps.Keys(named)) {
				adapted[name] = a.node(named[name])
			}
			s[key] = adapted
		case "allOf", "anyOf", "oneOf", "prefixItems":
			list, _ := value.([]any)
			adapted := make([]any, len(list))
			for i, child := range list {
				adapted[i] = a.node(child)
			}
			s[key] = adapted
		case "items":
			s[key] = a.node(value)
		case "additionalProperties":
			if _, ok := value.(bool); !ok {
				s[key] = a.node(value)
			}
		}
	}
}

func (a *adapter) simplify(s object) {
	if value, ok := s["const"]; ok {
		s["enum"] = []any{value}
	}
	if value, ok := s["oneOf"]; ok && s["anyOf"] == nil {
		s["anyOf"] = value
	}
	a.drop(s, "const", "oneOf", "format", "exclusiveMinimum", "exclusiveMaximum", "$defs", "definitions", "$id",
		"not", "if", "then", "else", "propertyNames", "contains", "dependentSchemas")
}

// follow checks a reference and, in the simple dialect, writes it out. Where it
// recurses, only the type is kept.
func (a *adapter) follow(s object, ref string) {
	target, ok := a.resolve(ref)
	if !ok {
		a.err = fmt.Errorf("its schema refers to %q, which it does not contain", ref)
		return
	}
	if a.dialect != Simple {
		return
	}
	a.drop(s, "$ref")
	written := object{}
	if !slices.Contains(a.open, ref) {
		a.open = append(a.open, ref)
		written = a.node(target)
		a.open = a.open[:len(a.open)-1]
	} else if t, _ := target.(object); t["type"] != nil {
		written = a.node(object{"type": t["type"]})
	}
	for key, value := range written {
		if s[key] == nil {
			s[key] = value
		}
	}
}

func (a *adapter) resolve(ref string) (any, bool) {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil, false
	}
	at := a.doc
	for _, step := range steps[1:] {
		switch v := at.(type) {
		case object:
			at = v[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(v) {
				return nil, false
			}
			at = v[i]
		default:
			return nil, false
		}
	}
	return at, at != nil
}

func (a *adapter) set(s object, key string, value any) { s[key], a.changed = value, true }

func (a *adapter) drop(s object, keys ...string) {
	for _, key := range keys {
		if _, ok := s[key]; ok {
			delete(s, key)
			a.changed = true
		}
	}
}

func hasAny(s object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s[key] != nil })
}

func hasType(s object, name string) bool {
	list, _ := s["type"].([]any)
	return s["type"] == name || slices.Contains(list, any(name))
}

func allowsObject(s object) bool { return s["type"] == nil || hasType(s, "object") }
