package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

type plugin struct {
	forge.Info
	Calls    int          `json:"calls"`
	Failures int          `json:"failures"`
	Saving   store.Saving `json:"saving"`
}

func (s *Server) plugins(r request, _ none) ([]plugin, error) {
	w, all := s.hub.Workspace(), []plugin{}
	counts, countsErr := w.Store().ToolCounts(r.Context())
	savings, err := w.Store().Savings(r.Context())
	for _, info := range w.Forge().List() {
		p := plugin{Info: info, Calls: counts[info.Name].Calls, Failures: counts[info.Name].Failures}
		if i := slices.IndexFunc(savings, func(v store.Saving) bool { return v.Plugin == info.Name }); i >= 0 {
			p.Saving = savings[i]
		}
		all = append(all, p)
	}
	return all, errors.Join(countsErr, err)
}

// namedPlugin returns the plugin that the path names. The forge itself would also take a file's path.
func (s *Server) namedPlugin(r request) (plugin, error) {
	all, err := s.plugins(r, none{})
	if i := slices.IndexFunc(all, func(p plugin) bool { return p.Name == r.PathValue("name") }); i >= 0 {
		return all[i], err
	}
	return plugin{}, fmt.Errorf("%w: there is no plugin %q", hub.ErrNotFound, r.PathValue("name"))
}

type pluginFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

type pluginVersion struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	Current bool      `json:"current"`
	// Diff leads from the source and examples of the version before.
	Diff string `json:"diff"`
}

type pluginDetails struct {
	plugin
	Files    []pluginFile    `json:"files"`
	Versions []pluginVersion `json:"versions"`
	Routines []app.Routine   `json:"routines"`
	// RoutinesDigest goes back when they are accepted.
	RoutinesDigest string      `json:"routines_digest"`
	Uses           []store.Use `json:"uses"`
}

func (s *Server) pluginDetails(r request, session *app.Session, _ none) (d pluginDetails, err error) {
	if d.plugin, err = s.namedPlugin(r); err != nil {
		return d, err
	}
	secrets := session.Config().Secrets()
	d.Files = readSource(session, d.Path, func(path string) bool { return secrets.Match(paths.Real("/", path)) })
	carried, _ := session.Forge().Files(d.Name) // one that cannot be read is the plugin's Reason
	for _, name := range slices.Sorted(maps.Keys(carried)) {
		d.Files = append(d.Files, pluginFile{name, session.Scrub(string(carried[name]))})
	}
	d.Files = slices.DeleteFunc(d.Files, func(f pluginFile) bool { return f.Text == "" })
	d.Versions = versionsOf(session, d.Name)
	d.Routines = routinesOf(r, session)
	d.RoutinesDigest = routinesDigest(d.Routines)
	uses, err := session.Store().Uses(r.Context(), d.Name)
	d.Uses = orEmpty(uses)
	return d, err
}

// readSource returns a plugin's source and its examples. A file that is missing, or secret, is empty.
func readSource(s *app.Session, source string, isSecret func(path string) bool) []pluginFile {
	read := func(path string) string {
		if isSecret(path) {
			return ""
		}
		text, _ := textfile.Read(path) // one that cannot be read is the plugin's Reason
		return s.Scrub(string(text))
	}
	files := []pluginFile{{"tool.go", read(source)}, {Name: "examples.json"}}
	if filepath.Base(source) == "tool.go" {
		files[1].Text = read(filepath.Join(filepath.Dir(source), "examples.json"))
	}
	return files
}

func versionsOf(s *app.Session, name string) []pluginVersion {
	history, _ := s.Forge().History(name) // a plugin that cannot be read is still shown, with its Reason
	versions, before, secrets := []pluginVersion{}, make([]pluginFile, 2), s.Config().Secrets()
	for _, info := range history {
		v := pluginVersion{Version: info.Version, Saved: info.Saved, Current: info.Status != ""}
		// The kept copies lie in the data folder, all of which counts as secret.
		files := readSource(s, info.Path, func(path string) bool { return v.Current && secrets.Match(paths.Real("/", path)) })
		for i, f := range files {
			v.Diff += udiff.Unified("a/"+f.Name, "b/"+f.Name, before[i].Text, f.Text)
		}
		v.Diff = cmp.Or(v.Diff, "Only the files that it carries have changed.")
		versions, before = append(versions, v), files
	}
	return versions
}

type pluginSwitch struct {
	Enabled *bool `json:"enabled"`
}

func (s *Server) enablePlugin(r request, in pluginSwitch) (none, error) {
	p, err := s.namedPlugin(r)
	if err != nil {
		return none{}, err
	}
	if in.Enabled == nil {
		return none{}, fmt.Errorf("%w: enabled is true or false", hub.ErrInvalid)
	}
	return none{}, refusal(s.hub.Workspace().Forge().Enable(p.Name, *in.Enabled))
}

type versionNumber struct {
	// Version 0 means the one before that in place.
	Version int `json:"version"`
}

func (s *Server) rollbackPlugin(r request, in versionNumber) (versionNumber, error) {
	version, err := s.hub.Workspace().Forge().Rollback(r.PathValue("name"), in.Version)
	return versionNumber{version}, refusal(err)
}

type verdict struct {
	Passed  bool   `json:"passed"`
	Message string `json:"message,omitempty"`
}

func (s *Server) testPlugin(r request, _ none) ([]verdict, error) {
	p, err := s.namedPlugin(r)
	if err != nil {
		return nil, err
	}
	w, verdicts := s.hub.Workspace(), []verdict{}
	for _, o := range w.Forge().Test(r.Context(), p.Name, forge.RunOptions{}) {
		verdicts = append(verdicts, verdict{o.Stage == "", w.Scrub(o.Message)})
	}
	return verdicts, nil
}
