package config

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// serverFile is an mcp.json as a tree that keeps its comments and layout, so
// that an edit leaves every other byte alone.
type serverFile struct {
	name string
	text []byte
	tree hujson.Value
	root *hujson.Object
}

func parseServerFile(name string, text []byte) (*serverFile, error) {
	if textfile.BlankJSON(text) {
		text = bytes.TrimLeft(append(slices.Clip(text), "\n{}\n"...), "\n")
	}
	tree, err := textfile.ParseJSON(name, text)
	if err != nil {
		return nil, err
	}
	f := &serverFile{name: name, text: text, tree: tree, root: asObject(tree)}
	if f.root == nil {
		return nil, textfile.ErrorAt(name, text, tree.StartOffset, "the file should be an object")
	}
	for _, m := range f.root.Members {
		switch key, object := memberName(m), asObject(m.Value); {
		case isServerList(key) && object == nil:
			return nil, textfile.ErrorAt(name, text, m.Value.StartOffset, key+" should be an object that maps names to servers")
		case !isServerList(key) && object != nil && (memberIndex(object, "command") >= 0 || memberIndex(object, "url") >= 0):
			return nil, textfile.ErrorAt(name, text, m.Name.StartOffset, fmt.Sprintf(`the server %q belongs inside "mcpServers"`, key))
		}
	}
	return f, nil
}

func isServerList(name string) bool {
	return slices.Contains([]string{"mcpservers", "mcp_servers", "servers", "context_servers"}, strings.ToLower(name))
}

// asObject returns nil for a value that is not an object.
func asObject(v hujson.Value) *hujson.Object {
	object, _ := v.Value.(*hujson.Object)
	return object
}

func memberName(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

func memberIndex(object *hujson.Object, name string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return memberName(m) == name })
}

// lists are the objects that hold servers. VS Code's settings keep theirs under "mcp".
func (f *serverFile) lists(parent *hujson.Object) (all []*hujson.Object) {
	for _, m := range parent.Members {
		switch object := asObject(m.Value); {
		case object == nil:
		case isServerList(memberName(m)):
			all = append(all, object)
		case memberName(m) == "mcp" && parent == f.root:
			all = append(all, f.lists(object)...)
		}
	}
	return all
}

func (f *serverFile) servers() (all []hujson.ObjectMember) {
	for _, list := range f.lists(f.root) {
		all = append(all, list.Members...)
	}
	return all
}

// AddServer adds s to the mcp.json at path, keeping its comments. Only Name,
// Transport, Command, Args, Env, URL and Headers are saved, as they are given.
func AddServer(path string, s Server) error {
	written := serverJSON{Command: s.Command, URL: s.URL, Env: convertValues[scalar](s.Env), Headers: convertValues[scalar](s.Headers)}
	if s.URL != "" {
		written.Type = s.Transport
	}
	for _, arg := range s.Args {
		written.Args = append(written.Args, scalar(arg))
	}
	if _, err := transport(written, s.URL); err != nil {
		return fmt.Errorf("MCP server %s: %w", s.Name, err)
	}
	return addServer(path, s.Name, written)
}

func addServer(path, name string, written serverJSON) error {
	return editServers(path, func(f *serverFile) error {
		lists := f.lists(f.root)
		switch {
		case slices.ContainsFunc(lists, func(list *hujson.Object) bool { return memberIndex(list, name) >= 0 }):
			return fmt.Errorf("%s already has a server named %s; remove it first", path, name)
		case len(lists) == 0:
			f.insert(f.root, 0, "mcpServers", map[string]serverJSON{name: written})
		case slices.ContainsFunc(f.root.Members, func(m hujson.ObjectMember) bool { return asObject(m.Value) == lists[0] }):
			f.insert(lists[0], 1, name, written)
		default:
			f.insert(lists[0], 2, name, written)
		}
		return nil
	})
}

// RemoveServer removes a server from the mcp.json at path, keeping the comments
// around it, and reports whether it was there.
func RemoveServer(path, name string) (found bool, err error) {
	if text, err := readSettings(path); err != nil || textfile.BlankJSON(text) {
		return false, err
	}
	err = editServers(path, func(f *serverFile) error {
		for _, list := range f.lists(f.root) {
			if i := memberIndex(list, name); i >= 0 && !found {
				found = true
				removeMember(list, i)
			}
		}
		return nil
	})
	return found, err
}

func editServers(path string, edit func(*serverFile) error) error {
	return textfile.Update(path, 0o600, func(text []byte) ([]byte, error) {
		f, err := parseServerFile(path, text)
		if err != nil {
			return nil, fmt.Errorf("%w; mend that first, the file was not changed", err)
		}
		err = edit(f)
		return f.tree.Pack(), err
	})
}

// insert adds a last member to an object that is depth levels below the root,
// indented as the file's first member is.
func (f *serverFile) insert(object *hujson.Object, depth int, name string, v any) {
	unit := "  "
	if len(f.root.Members) > 0 {
		before := string(f.root.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			unit = cmp.Or(before[i+1:], unit)
		}
	}
	outer := strings.Repeat(unit, depth)
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(bytes.TrimRight(object.AfterExtra, " \t\n"), []byte("\n"+outer+unit)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal(indentJSON(v, outer+unit, unit))},
	})
	object.AfterExtra = hujson.Extra("\n" + outer)
}

// removeMember keeps the comments around the member, which hujson's Patch would
// drop. The member's line goes if nothing else is on it.
func removeMember(object *hujson.Object, i int) {
	m, next := object.Members[i], &object.AfterExtra
	object.Members = slices.Delete(object.Members, i, i+1)
	before := m.Name.BeforeExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	} else if i > 0 {
		// Anything after the last value would be written with a trailing comma.
		last := &object.Members[i-1].Value
		before, last.AfterExtra = slices.Concat(last.AfterExtra, before), nil
	}
	after := slices.Concat(m.Value.AfterExtra, *next)
	if head, tail := bytes.TrimRight(before, " \t"), bytes.TrimLeft(after, " \t"); bytes.HasSuffix(head, []byte("\n")) && bytes.HasPrefix(tail, []byte("\n")) {
		before, after = head, tail[1:]
	}
	*next = slices.Concat(before, after)
}

func indentJSON(v any, prefix, unit string) string {
	data, _ := textfile.IndentJSON(v, prefix, unit) // only strings and structs of them come here
	return string(data)
}
