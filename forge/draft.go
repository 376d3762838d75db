package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// draft is a plugin that has passed its checks and is not saved yet.
type draft struct {
	*plugin.Version
	// old is what it replaces. Its Source is nil for a new plugin.
	old plugin.Text
	// before holds the files that saving replaces or deletes, by their path in the plugin's folder.
	before map[string][]byte
	// inherited is how many of the first examples came from old.
	inherited int
	// replacesExamples is set if the examples of old are dropped.
	replacesExamples bool
}

func (f *Forge) newDraft(args json.RawMessage, passed func(stage string)) (d *draft, err error) {
	var in forgeInput
	if err := json.Unmarshal(args, &in); err != nil {
		return nil, err
	}
	if err := f.checkName(in.Name); err != nil {
		return nil, err
	}
	d = &draft{replacesExamples: in.ReplaceExamples}
	if d.old, err = f.local.Current(in.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text := plugin.Text{File: plugin.SourceFile, Source: stripFence(in.Source)}
	if text.Examples, err = d.joinExamples(in.Examples); err != nil {
		return nil, err
	}
	// An update keeps the files that it still embeds and does not send again.
	if text.Files, err = f.local.Embedded(in.Name, text.Source); err != nil {
		return nil, err
	}
	d.before = d.old.All()
	maps.Copy(d.before, text.Files)
	for name, content := range in.Files {
		text.Files[name] = []byte(content)
	}
	if d.Version, err = f.load(text, passed); err != nil {
		return nil, quoteSource(err, text.Source)
	}
	return d, d.check(in)
}

// joinExamples puts the given examples after the earlier ones.
func (d *draft) joinExamples(data json.RawMessage) ([]byte, error) {
	given, err := example.Parse(data)
	if err != nil {
		return nil, err
	}
	var earlier []example.Example
	if !d.replacesExamples {
		if earlier, err = example.Parse(d.old.Examples); err != nil {
			return nil, fmt.Errorf("the earlier examples cannot be read (%w); set replace_examples to drop them", err)
		}
	}
	d.inherited = len(earlier)
	return example.Format(slices.Concat(earlier, slices.DeleteFunc(given, func(e example.Example) bool { return slices.ContainsFunc(earlier, e.Same) }))), nil
}

// check applies the rules that hold for forged plugins, but not for hand-written ones.
func (d *draft) check(in forgeInput) error {
	patterns := embedded.Patterns(d.Code)
	for _, name := range slices.Sorted(maps.Keys(in.Files)) {
		if !embedded.Matches(patterns, name) {
			return fault.New(fault.Check, "no //go:embed line names %s, so the plugin could not reach it", name).About(fault.Files)
		}
	}
	switch {
	case d.Name != in.Name:
		return fault.New(fault.Check, "%s: the package is called %s, but the name is %s; write: package %[3]s", d.File, d.Name, in.Name)
	case d.Description == "":
		return fault.New(fault.Check, "%s:1:1: there is no package comment; directly above the package clause, say in a comment what the tool does", d.File)
	case len(d.Cases) == 0:
		return fault.New(fault.Check, `there are no examples; give one at least, such as [{"input": {…}, "want": …}]`).About(fault.Examples)
	case !slices.ContainsFunc(d.Cases, func(e example.Example) bool { return !e.WantsError() }):
		return fault.New(fault.Check, `every example wants an error, which a broken tool gives too; add one that succeeds, with "files", or with "workspace": true to run it in the real project`).About(fault.Examples)
	}
	return nil
}

func (f *Forge) checkName(name string) error {
	if err := check.ValidName(name); err != nil {
		return fault.New(fault.Check, "%v", err)
	}
	if tool, ok := f.opts.Registry.Lookup(name); ok && tool.Layer != tools.Forged {
		return fault.New(fault.Check, "%s is a %s tool, which no plugin can replace; choose another name", name, tool.Layer)
	}
	if s := f.find(name); s != nil && !s.global && s.status == statusDisabled {
		return fault.New(fault.Trust, "the user has disabled %s, and `mentask plugins enable %[1]s` is theirs to run", name)
	}
	return checkReserved(name)
}

// changedFiles lists the files that saving writes or deletes, the source first.
func (d *draft) changedFiles() []string {
	others := d.All()
	maps.Copy(others, d.before)
	delete(others, plugin.SourceFile)
	return append([]string{plugin.SourceFile}, slices.Sorted(maps.Keys(others))...)
}

func (f *Forge) draftAccess(d *draft) trust.Access {
	access := f.access(d.Version)
	access.NeedsTrust, access.Diff = true, f.diff(d)
	for _, name := range d.changedFiles() {
		access.Writes = append(access.Writes, filepath.Join(f.local.Folder(d.Name), name))
	}
	if d.old.Source != nil && d.old.File != plugin.SourceFile {
		access.Writes = append(access.Writes, f.local.Path(d.Name, true))
	}
	// The old hooks are taken from the approval, since the agent could edit the files first.
	approved := f.opts.Trust.Approvals(trustKind)[d.Name]
	switch {
	case len(d.Hooks) > 0:
		access.Confirm = fmt.Sprintf("adds a hook (%s), which takes part in all that the agent does from now on", strings.ToLower(strings.Join(d.Hooks, ", ")))
	case f.approvedHooks(f.opts.Trust, d.Name, approved) != nil:
		access.Confirm = fmt.Sprintf("takes away the hooks of %s", d.Name)
	}
	if len(d.Seams) > 0 {
		access.Confirm = strings.TrimPrefix(access.Confirm+"; ", "; ") +
			fmt.Sprintf("provides %s, which shapes what the model sees from now on", strings.ToLower(strings.Join(d.Seams, ", ")))
	}
	return access
}

func (f *Forge) diff(d *draft) string {
	var diff strings.Builder
	after := d.All()
	for _, name := range d.changedFiles() {
		path := f.opts.Dirs.Show(filepath.Join(f.local.Folder(d.Name), name))
		diff.WriteString(udiff.Unified("a/"+path, "b/"+path, string(d.before[name]), string(after[name])))
	}
	return diff.String()
}

// stillAllowed reports whether the access that the gate allowed still covers d. It
// does if the diff is the same. It also does if another agent has saved an approved
// version meanwhile, since d then has to pass that version's examples too.
func (f *Forge) stillAllowed(d *draft, judged trust.Access) bool {
	if f.diff(d) == judged.Diff {
		return true
	}
	// The other agent records its version's approval before it releases the lock.
	unlock, err := f.local.Lock()
	if err != nil {
		return false
	}
	defer unlock()
	return !d.replacesExamples && f.draftAccess(d).Confirm == judged.Confirm && f.local.WasApproved(d.Name, d.old.Digest())
}
