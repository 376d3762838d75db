package packs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// Clashes returns an error if installing t would hide, be hidden by or overwrite
// something of the user's. Old is the installed version, or empty for a new pack.
func (s Scope) Clashes(a *app.Session, old Record, t *Trial) (err error) {
	existing, err := s.existingItems(a, t)
	if err != nil {
		return err
	}
	for _, item := range t.Items {
		owned := slices.ContainsFunc(old.Items, func(r RecordedItem) bool { return item.clashesWith(Item{Kind: r.Kind, Name: r.Name}) })
		if i := slices.IndexFunc(existing, item.clashesWith); i >= 0 && !owned {
			return fmt.Errorf("its %s %s clashes with the %s of that name that you already have (%s)", item.Kind, item.Name, existing[i].Kind, a.Dirs().Show(existing[i].path))
		}
	}
	owned := itemPaths(old.Files)
	for _, name := range itemPaths(t.files) {
		if path := filepath.Join(s.Dir(), name); exists(path) && !slices.Contains(owned, name) {
			return fmt.Errorf("its %s clashes with %s, which already exists", name, a.Dirs().Show(path))
		}
	}
	for _, name := range append(allKeys(old.Files, t.files), recordName(t.Name)) {
		if _, err := s.path(name); err != nil {
			return err
		}
	}
	return nil
}

func (s Scope) existingItems(a *app.Session, t *Trial) (all []Item, err error) {
	for _, p := range a.Forge().List() {
		all = append(all, Item{Kind: pluginKind, Name: p.Name, path: p.Path})
	}
	for _, d := range definitions(a) {
		all = append(all, Item{Kind: string(d.Kind), Name: d.Name, path: d.Path()})
	}
	if len(t.servers) == 0 {
		return all, nil
	}
	if _, err := s.servers(); err != nil {
		return nil, err
	}
	for _, path := range append(s.Dirs.ProjectMCP(), s.Dirs.UserMCP()) {
		data, _ := textfile.ReadBytes(path)
		servers, _ := config.ServerDefinitions(path, data) // a file that is missing or broken starts none
		for name := range servers {
			all = append(all, Item{Kind: config.ServerKind, Name: name, path: path})
		}
	}
	return all, nil
}

// Outcome is what the user should know after a pack was installed or removed.
type Outcome struct {
	// SetAside is the folder that keeps the user's own changes to the pack, if there were any.
	SetAside string `json:"set_aside,omitempty"`
	// HeldBack is set if some of the pack still waits for "mentask trust".
	HeldBack bool `json:"held_back,omitempty"`
}

// WouldTrust reports whether installing also trusts the workspace. It does so
// only where nothing else in the folder awaits approval.
func (s Scope) WouldTrust(a *app.Session) bool {
	r := a.Review()
	return !s.Global && !r.Trusted && r.Err == nil && len(r.Pending) == 0 && !paths.Within(s.Dirs.Workspace, s.Dirs.Home)
}

// Install replaces old with t, and approves the content that the user was shown. With
// trustFolder it also trusts the workspace.
func (s Scope) Install(a *app.Session, old Record, t *Trial, trustFolder bool) (out Outcome, err error) {
	// Until the end the record names the files of both versions, so that whatever
	// a failure leaves can be removed.
	record, both := t.record(), t.record()
	maps.Copy(both.Files, old.Files)
	maps.Copy(both.Servers, old.Servers)
	both.Items, both.Commit = slices.Concat(old.Items, both.Items), old.Commit
	path := filepath.Join(s.Dir(), recordName(t.Name))
	if err := writeJSON(path, both); err != nil {
		return out, err
	}
	if out.SetAside, err = s.removeObsolete(old, t.Pack, record.Items); err == nil {
		err = s.write(t.Pack)
	}
	if err != nil {
		return out, fmt.Errorf(`%w; %s is installed in part, so add it again, or run "mentask packs remove %[2]s"`, err, t.Name)
	}
	if err := writeJSON(path, record); err != nil {
		return out, err
	}
	if !s.Global {
		out.HeldBack, err = s.approve(a, t, trustFolder)
	}
	return out, errors.Join(err, s.ForgetCounts(a, old, record))
}

// approve records the approvals of t's items. An item stays held back if its approval
// covers more here than in the scratch workspace, such as a server whose command names
// one of the workspace's scripts.
func (s Scope) approve(a *app.Session, t *Trial, trustFolder bool) (heldBack bool, err error) {
	var shown []trust.Item
	for _, item := range t.Items {
		if item.content != "" {
			shown = append(shown, trust.Item{Kind: item.Kind, Name: item.Name, Content: item.content})
		}
	}
	if trustFolder {
		err = s.approvals().Trust(shown...)
	} else {
		err = s.approvals().Approve(shown...)
	}
	r := a.Review()
	return !r.Trusted || slices.ContainsFunc(r.Pending, func(e app.ReviewEntry) bool {
		return slices.ContainsFunc(t.Items, Item{Kind: e.Kind, Name: e.Name}.clashesWith)
	}), err
}

func (s Scope) approvals() *trust.Store {
	return trust.NewStore(s.Dirs.TrustFile(), s.Dirs.Workspace, false)
}

// Remove deletes a pack's files, servers, approvals and record.
func (s Scope) Remove(old Record) (out Outcome, err error) {
	if out.SetAside, err = s.removeObsolete(old, &Pack{}, nil); err != nil {
		return out, err
	}
	return out, s.remove(recordName(old.Name))
}

// removeObsolete removes everything of old that next does not have. An item that stays
// keeps its approval until the new one replaces it, so that a plugin which guards calls
// is never off.
func (s Scope) removeObsolete(old Record, next *Pack, staying []RecordedItem) (backupDir string, err error) {
	r := replacement{Scope: s, old: old, next: next}
	if err := r.clear(); err != nil {
		return r.backupDir, err
	}
	for _, item := range old.Items {
		stays := item.among(staying)
		if item.Kind == pluginKind && !slices.Contains(staying, item) {
			err = errors.Join(err, s.forgetPlugin(item, stays))
		}
		if !stays && !s.Global {
			err = errors.Join(err, s.approvals().Withdraw(trust.Item{Kind: item.Kind, Name: item.Name}))
		}
	}
	return r.backupDir, err
}

// forgetPlugin removes the pack's version from a plugin's history and builds, and leaves
// the user's own versions. Unless the plugin stays, it also removes its store and the
// mark that disables it.
func (s Scope) forgetPlugin(item RecordedItem, stays bool) (err error) {
	if !isPackName(item.Name) { // the record is damaged, and the name could lead anywhere
		return nil
	}
	plugins := filepath.Join(s.Dir(), "plugins")
	state := s.Dirs.PluginState(plugins)
	history := filepath.Join(state, "history", item.Name)
	versions, _ := os.ReadDir(history) // a plugin that never ran has none
	for _, v := range versions {
		if strings.HasSuffix(v.Name(), "-"+item.Digest) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(history, v.Name())))
		}
	}
	os.Remove(history) // only if it is empty
	err = errors.Join(err, s.removeBuilds(item.Digest))
	if !stays {
		os.Remove(filepath.Join(state, "disabled", item.Name))
		err = errors.Join(err, os.RemoveAll(s.Dirs.PluginStore(plugins, item.Name)))
	}
	return err
}

// ForgetCounts deletes the call counts of the plugins and servers that old has and next
// does not. For a global pack it does so in every workspace.
func (s Scope) ForgetCounts(a *app.Session, old, next Record) error {
	var plugins, servers []string
	for _, item := range old.Items {
		switch {
		case item.among(next.Items):
		case item.Kind == pluginKind:
			plugins = append(plugins, item.Name)
		case item.Kind == config.ServerKind:
			servers = append(servers, item.Name)
		}
	}
	return a.ForgetCounts(plugins, servers, s.Global)
}
