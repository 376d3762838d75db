package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// serverFile is an mcp.json whose members are known by offset, so that an edit
// can leave every other byte alone.
type serverFile struct {
	name string
	text []byte
	// plain is text with comments and trailing commas blanked out.
	plain []byte
	root  member
}

// member is a name and its value. Its three offsets are those of the name, the
// value and the byte after it.
type member struct {
	name              string
	start, value, end int
}

func parseServerFile(name string, text []byte) (*serverFile, error) {
	f := &serverFile{name: name, text: text, plain: textfile.PlainJSON(text)}
	trimmed := bytes.TrimSpace(f.plain)
	if len(trimmed) == 0 {
		return parseServerFile(name, append(slices.Clip(text), "\n{}\n"...))
	}
	if err := textfile.DecodeJSON(name, text, new(map[string]json.RawMessage)); err != nil {
		return nil, err
	}
	f.root.value = bytes.IndexByte(f.plain, trimmed[0])
	f.root.end = f.root.value + len(trimmed)
	if !f.isObject(f.root) {
		return nil, textfile.ErrorAt(name, text, f.root.value, "the file should hold an object")
	}
	for _, m := range f.members(f.root) {
		switch {
		case isServerList(m.name) && !f.isObject(m):
			return nil, textfile.ErrorAt(name, text, m.value, m.name+" should be an object that maps names to servers")
		case !isServerList(m.name) && f.isServer(m):
			return nil, textfile.ErrorAt(name, text, m.start, fmt.Sprintf(`the server %q belongs inside "mcpServers"`, m.name))
		}
	}
	return f, nil
}

func isServerList(name string) bool {
	return slices.Contains([]string{"mcpservers", "mcp_servers", "servers", "context_servers"}, strings.ToLower(name))
}

func (f *serverFile) isObject(m member) bool { return f.plain[m.value] == '{' }

func (f *serverFile) isServer(m member) bool {
	return slices.ContainsFunc(f.members(m), func(field member) bool { return field.name == "command" || field.name == "url" })
}

// members lists an object's members. The file is known to be valid JSON.
func (f *serverFile) members(object member) []member {
	if !f.isObject(object) {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(f.plain[object.value:object.end]))
	offset := func() int { return object.value + int(dec.InputOffset()) }
	var all []member
	for _, err := dec.Token(); err == nil && dec.More(); {
		m := member{start: offset() + bytes.IndexByte(f.plain[offset():], '"')}
		name, _ := dec.Token()
		var raw json.RawMessage
		err = dec.Decode(&raw)
		m.name, m.value, m.end = fmt.Sprint(name), offset()-len(raw), offset()
		all = append(all, m)
	}
	return all
}

// lists are the objects that hold servers. VS Code's settings keep theirs under "mcp".
func (f *serverFile) lists(object member) (all []member) {
	for _, m := range f.members(object) {
		if isServerList(m.name) && f.isObject(m) {
			all = append(all, m)
		} else if m.name == "mcp" && object == f.root {
			all = append(all, f.lists(m)...)
		}
	}
	return all
}

func (f *serverFile) servers() (all []member) {
	for _, list := range f.lists(f.root) {
		all = append(all, f.members(list)...)
	}
	return all
}

// AddServer adds s to the mcp.json at path, keeping its comments. Only Name,
// Transport, Command, Args, Env, URL and Headers are saved, as they are given.
func AddServer(path string, s Server) error {
	written := serverJSON{Command: s.Command, URL: s.URL, Env: convert[scalar](s.Env), Headers: convert[scalar](s.Headers)}
	if s.URL != "" {
		written.Type = s.Transport
	}
	for _, arg := range s.Args {
		written.Args = append(written.Args, scalar(arg))
	}
	if _, err := transport(written, s.URL); err != nil {
		return fmt.Errorf("MCP server %s: %w", s.Name, err)
	}
	return editServers(path, func(f *serverFile) ([]byte, error) {
		if slices.ContainsFunc(f.servers(), func(m member) bool { return m.name == s.Name }) {
			return nil, fmt.Errorf("%s already has a server named %s; remove it first", path, s.Name)
		}
		if lists := f.lists(f.root); len(lists) > 0 {
			return f.insert(lists[0], s.Name, written), nil
		}
		return f.insert(f.root, "mcpServers", map[string]serverJSON{s.Name: written}), nil
	})
}

// RemoveServer removes a server from the mcp.json at path, keeping the comments
// around it, and reports whether it was there.
func RemoveServer(path, name string) (found bool, err error) {
	if text, err := read(path); err != nil || text == nil {
		return false, err
	}
	err = editServers(path, func(f *serverFile) ([]byte, error) {
		for _, list := range f.lists(f.root) {
			members := f.members(list)
			if i := slices.IndexFunc(members, func(m member) bool { return m.name == name }); i >= 0 {
				found = true
				return f.remove(members, i), nil
			}
		}
		return f.text, nil
	})
	return found, err
}

func editServers(path string, edit func(*serverFile) ([]byte, error)) error {
	return textfile.Update(path, 0o600, func(text []byte) ([]byte, error) {
		if len(text) == 0 {
			text = []byte("{}\n")
		}
		f, err := parseServerFile(path, text)
		if err != nil {
			return nil, fmt.Errorf("%w; mend that first, the file was not changed", err)
		}
		edited, err := edit(f)
		if err == nil {
			_, err = parseServerFile(path, edited)
		}
		return edited, err
	})
}

// insert adds a last member to an object.
func (f *serverFile) insert(object member, name string, v any) []byte {
	outer, unit := f.indentAt(object.value), "  "
	if top := f.members(f.root); len(top) > 0 {
		unit = cmp.Or(f.indentAt(top[0].start), unit)
	}
	closing := object.end - 1
	head := slices.Clone(bytes.TrimRight(f.text[:closing], " \t\n"))
	if members := f.members(object); len(members) > 0 {
		if last := members[len(members)-1]; f.commaAfter(last) < 0 {
			head = slices.Insert(head, last.end, ',')
		}
	}
	entry := fmt.Sprintf("\n%s%s: %s\n%s", outer+unit, indentJSON(name, "", ""), indentJSON(v, outer+unit, unit), outer)
	return slices.Concat(head, []byte(entry), f.text[closing:])
}

// remove takes out one member with one comma, and its line if nothing else is on it.
func (f *serverFile) remove(members []member, i int) []byte {
	m, text := members[i], slices.Clone(f.text)
	comma := f.commaAfter(m)
	if comma >= 0 {
		text = slices.Delete(text, comma, comma+1)
	}
	start, end := m.start, m.end
	before, after := bytes.TrimRight(text[:start], " \t"), bytes.TrimLeft(text[end:], " \t")
	if bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")) {
		start, end = len(before), len(text)-len(after)+1
	}
	text = slices.Delete(text, start, end)
	if comma < 0 && i > 0 {
		comma = f.commaAfter(members[i-1])
		text = slices.Delete(text, comma, comma+1)
	}
	return text
}

// commaAfter finds the comma that follows a member, a trailing one included, or gives -1.
func (f *serverFile) commaAfter(m member) int {
	for at := m.end; at < len(f.text); at++ {
		switch rest := f.text[at:]; {
		case rest[0] == ',':
			return at
		case rest[0] == '}':
			return -1
		case bytes.HasPrefix(rest, []byte("//")):
			at += max(bytes.IndexByte(rest, '\n'), 0)
		case bytes.HasPrefix(rest, []byte("/*")):
			at += bytes.Index(rest[2:], []byte("*/")) + 3
		}
	}
	return -1
}

func (f *serverFile) indentAt(offset int) string {
	line := f.text[bytes.LastIndexByte(f.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func indentJSON(v any, prefix, unit string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(prefix, unit)
	_ = enc.Encode(v) // only strings and structs of them come here
	return strings.TrimSuffix(b.String(), "\n")
}
