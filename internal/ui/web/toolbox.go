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
	// Diff compares the source and examples with those of the version before.
	Diff string `json:"diff"`
}

type pluginDetails struct {
	plugin
	Files    []pluginFile    `json:"files"`
	Versions []pluginVersion `json:"versions"`
	Routines []app.Routine   `json:"routines"`
	// RoutinesDigest is sent back to accept the routines.
	RoutinesDigest string      `json:"routines_digest"`
	Uses           []store.Use `json:"uses"`
}

func (s *Server) pluginDetails(r request, session *app.Session, _ none) (d pluginDetails, err error) {
	if d.plugin, err = s.namedPlugin(r); err != nil {
		return d, err
	}
	d.Files = readSource(session, d.Path, true)
	extra, _ := session.Forge().Files(d.Name) // the plugin's Reason reports a file that cannot be read
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		d.Files = append(d.Files, pluginFile{name, session.Scrub(string(extra[name]))})
	}
	d.Files = slices.DeleteFunc(d.Files, func(f pluginFile) bool { return f.Text == "" })
	d.Versions = versionsOf(session, d.Name)
	d.Routines = routinesOf(r, session)
	d.RoutinesDigest = routinesDigest(d.Routines)
	uses, err := session.Store().Uses(r.Context(), d.Name)
	d.Uses = orEmpty(uses)
	return d, err
}

// readSource returns a plugin's source and its examples. A missing file is empty, and
// with hideSecrets so is one that leads to a secret file.
func readSource(s *app.Session, source string, hideSecrets bool) []pluginFile {
	read := func(path string) string {
		if hideSecrets && s.Config().Secrets().Match(paths.Real("/", path)) {
			return ""
		}
		text, _ := textfile.Read(path) // the plugin's Reason reports a file that cannot be read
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
	versions, before := []pluginVersion{}, make([]pluginFile, 2)
	for _, info := range history {
		v := pluginVersion{Version: info.Version, Saved: info.Saved, Current: info.Status != ""}
		// Only the current version is checked. Older ones are in the data folder, where
		// every path counts as secret.
		files := readSource(s, info.Path, v.Current)
		for i, f := range files {
			v.Diff += udiff.Unified("a/"+f.Name, "b/"+f.Name, before[i].Text, f.Text)
		}
		v.Diff = cmp.Or(v.Diff, "Only the files that it carries have changed.")
		versions, before = append(versions, v), files
	}
	return versions
}

type enableRequest struct {
	Enabled *bool `json:"enabled"`
}

func (s *Server) enablePlugin(r request, in enableRequest) (none, error) {
	p, err := s.namedPlugin(r)
	if err != nil {
		return none{}, err
	}
	if in.Enabled == nil {
		return none{}, fmt.Errorf("%w: enabled is true or false", hub.ErrInvalid)
	}
	return none{}, asConflict(s.hub.Workspace().Forge().Enable(p.Name, *in.Enabled))
}

type versionNumber struct {
	// Version 0 means the one before the current one.
	Version int `json:"version"`
}

func (s *Server) rollbackPlugin(r request, in versionNumber) (versionNumber, error) {
	version, err := s.hub.Workspace().Forge().Rollback(r.PathValue("name"), in.Version)
	return versionNumber{version}, asConflict(err)
}

type exampleResult struct {
	Passed  bool   `json:"passed"`
	Message string `json:"message,omitempty"`
}

func (s *Server) testPlugin(r request, _ none) ([]exampleResult, error) {
	p, err := s.namedPlugin(r)
	if err != nil {
		return nil, err
	}
	w, results := s.hub.Workspace(), []exampleResult{}
	for _, o := range w.Forge().Test(r.Context(), p.Name, forge.RunOptions{}) {
		results = append(results, exampleResult{o.Stage == "", w.Scrub(o.Message)})
	}
	return results, nil
}
