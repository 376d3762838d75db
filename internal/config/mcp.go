package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// ServerKind is the Kind of the item by which a workspace's server is approved.
const ServerKind = "MCP server"

// Server is an MCP server, whichever program's syntax it was written in, with
// variables expanded.
type Server struct {
	Name string
	// Scope is "user" or "workspace".
	Scope string
	// Transport is "stdio", "http" or "sse". It is empty for a URL that does not
	// say, where streamable HTTP is tried before SSE.
	Transport string

	Command string
	Args    []string
	Env     map[string]string
	// Dir is absolute, and the workspace unless the definition says otherwise.
	Dir string

	URL     string
	Headers map[string]string
	// ClientID, ClientSecret and CallbackPort describe a registered OAuth client.
	ClientID, ClientSecret string
	CallbackPort           int
	// ClientMetadataURL is the address of a client ID metadata document.
	ClientMetadataURL string

	// Include, if not empty, names the only tools to take, and Exclude those to leave.
	Include, Exclude []string
	// Timeout bounds a call. Zero means the default.
	Timeout  time.Duration
	Disabled bool
	// Summary is the command or URL as written, so with no secret filled in.
	Summary string
	// Err says why this server cannot be started. Other servers are not affected.
	Err error
	Source
}

// serverJSON is the union of what Claude Code, Cursor, VS Code, Gemini CLI and
// Windsurf write. Their ways to skip approval, such as "trust", grant nothing here.
type serverJSON struct {
	Type      string            `json:"type,omitempty"`
	Command   string            `json:"command,omitempty"`
	Args      []scalar          `json:"args,omitempty"`
	Env       map[string]scalar `json:"env,omitempty"`
	EnvFile   string            `json:"envFile,omitempty"`
	Cwd       string            `json:"cwd,omitempty"`
	URL       string            `json:"url,omitempty"`
	HTTPURL   string            `json:"httpUrl,omitempty"`
	ServerURL string            `json:"serverUrl,omitempty"`
	Headers   map[string]scalar `json:"headers,omitempty"`
	Timeout   float64           `json:"timeout,omitempty"`
	Disabled  bool              `json:"disabled,omitempty"`
	Enabled   *bool             `json:"enabled,omitempty"`
	Include   []string          `json:"includeTools,omitempty"`
	Exclude   []string          `json:"excludeTools,omitempty"`
	OAuth     oauthJSON         `json:"oauth,omitzero"`
}

type oauthJSON struct {
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	CallbackPort int    `json:"callbackPort,omitempty"`
	MetadataURL  string `json:"clientMetadataUrl,omitempty"`
}

// lines is the definition with one key on each line, for hashing and for diffs.
func (w serverJSON) lines() string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(indentJSON(w, "", "")), &fields) // it has just been encoded
	var all []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		all = append(all, key+" = "+string(fields[key]))
	}
	return strings.Join(all, "\n")
}

// scalar is a string that may be written as a number or a boolean, as ports are.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New("args, env and headers hold strings, not objects or arrays")
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func convertValues[To, From ~string](from map[string]From) map[string]To {
	if len(from) == 0 {
		return nil
	}
	to := make(map[string]To, len(from))
	for key, text := range from {
		to[key] = To(text)
	}
	return to
}

// readServers takes the servers of some files; of two with one name, the later.
// A broken file loosens nothing, so it is only a warning.
func (l layer) readServers(files ...string) {
	byName := map[string]definedServer{}
	for _, path := range files {
		defined, err := l.readServerFile(path)
		if err != nil {
			l.c.Warnings = append(l.c.Warnings, fmt.Sprintf("%v; its MCP servers are not started", err))
		}
		for _, d := range defined {
			byName[d.Name] = d
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		s := byName[name].Server
		wc := workspaceCommand{
			kind: ServerKind, name: name, definition: byName[name].definition,
			dir: s.Dir, command: shell.Join(append([]string{s.Command}, s.Args...)),
		}
		if l.offerCommand(&s.Source, wc, name+": "+s.Summary) {
			l.c.Servers = append(slices.DeleteFunc(l.c.Servers, func(old Server) bool { return old.Name == name }), s)
		}
	}
}

type definedServer struct {
	Server
	definition string
}

func (l layer) readServerFile(path string) ([]definedServer, error) {
	text, err := readSettings(path)
	if err != nil || len(text) == 0 {
		return nil, err
	}
	file, err := parseServerFile(l.c.Dirs.Show(path), text)
	if err != nil {
		return nil, err
	}
	var all []definedServer
	for _, m := range file.servers() {
		var written serverJSON
		err := textfile.DecodeJSONValue(file.name, file.text, m.Value, &written)
		s, fault := l.server(memberName(m), written)
		definition := written.lines()
		if written.EnvFile != "" && fault == nil {
			var variables string
			variables, fault = l.addEnvFile(&s, written.EnvFile)
			definition += variables
		}
		place := textfile.ErrorAt(file.name, file.text, m.Name.StartOffset, fmt.Sprintf("MCP server %s: %v", s.Name, fault))
		if s.Err = err; err == nil && fault != nil {
			s.Err = place
		}
		s.Origin = fmt.Sprintf("%s:%d", file.name, place.Line)
		all = append(all, definedServer{s, definition})
	}
	return all, nil
}

func (l layer) server(name string, w serverJSON) (Server, error) {
	x := expander{c: l.c, folder: l.folder()}
	url := strings.TrimSpace(cmp.Or(w.HTTPURL, w.ServerURL, w.URL))
	w.Command = strings.TrimSpace(w.Command)
	s := Server{
		Name: name, Scope: "user", Command: x.path(w.Command), Dir: x.path(w.Cwd), URL: x.expand(url),
		Env: x.expandAll(convertValues[string](w.Env)), Headers: x.expandAll(convertValues[string](w.Headers)),
		Timeout: serverTimeout(w.Timeout), Disabled: w.Disabled || w.Enabled != nil && !*w.Enabled,
		ClientID: x.expand(w.OAuth.ClientID), ClientSecret: x.expand(w.OAuth.ClientSecret), CallbackPort: w.OAuth.CallbackPort,
		Include: w.Include, Exclude: w.Exclude, ClientMetadataURL: x.expand(w.OAuth.MetadataURL),
	}
	x.noteSecret("SECRET", s.ClientSecret)
	if l.approvals != nil {
		s.Scope = "workspace"
	}
	if !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(l.folder(), s.Dir)
	}
	written := []string{w.Command}
	for _, arg := range w.Args {
		s.Args, written = append(s.Args, x.expand(string(arg))), append(written, string(arg))
	}
	s.Summary = cmp.Or(url, shell.Join(written))
	var err error
	s.Transport, err = transport(w, url)
	return s, cmp.Or(err, x.err)
}

// serverTimeout tells Gemini CLI's milliseconds from other programs' seconds by size.
func serverTimeout(n float64) time.Duration {
	if n = min(max(n, 0), maxNumber); n >= 1000 {
		return time.Duration(n * float64(time.Millisecond))
	}
	return time.Duration(n * float64(time.Second))
}

func transport(w serverJSON, url string) (string, error) {
	kind := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(w.Type))
	switch {
	case (w.Command == "") == (url == ""):
		return "", errors.New(`it needs either a "command" or a "url"`)
	case w.Command != "":
		return "stdio", nil
	case kind == "http" || kind == "streamablehttp" || w.HTTPURL != "":
		return "http", nil
	case kind == "sse" || kind == "":
		return kind, nil
	}
	return "", fmt.Errorf(`the type %q is not known for a URL; use "http" or "sse"`, w.Type)
}
