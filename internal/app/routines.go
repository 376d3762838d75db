package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/routine"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// routineKind is the kind of the [trust.Item] of a routines.json.
const routineKind = "routine"

// errOwnersRoutines refuses a guest, since a routine answers for everyone.
var errOwnersRoutines = errors.New("only the owner can accept or remove a routine")

// Routine describes a routine of a plugin.
type Routine struct {
	// Name is the plugin's.
	Name string `json:"name"`
	routine.Routine
	// Status is "accepted", or "proposed": learnt here, or in a file that awaits approval.
	Status string `json:"status"`
	Runs   int    `json:"runs"`
}

// routineFile is a plugin's routines.json. One that does not exist has no routines.
type routineFile struct {
	path     string
	item     trust.Item
	routines []routine.Routine
}

func (w *Workspace) readRoutines(plugin string) (routineFile, error) {
	f, source := routineFile{item: trust.Item{Kind: routineKind, Name: plugin}}, w.pluginPath(plugin)
	if source == "" {
		return f, nil
	}
	if f.path = filepath.Join(filepath.Dir(source), routine.File); filepath.Base(filepath.Dir(source)) != plugin {
		f.path = strings.TrimSuffix(source, "go") + routine.File // the plugin is a lone file
	}
	// A plugin that was made global has left its routines in the workspace.
	if left := filepath.Join(w.dirs.Project("plugins"), plugin, routine.File); textfile.StampOf(left).Exists() {
		f.path = left
	}
	text, err := textfile.Read(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err == nil {
		f.item.Content = string(text)
		f.routines, err = routine.Parse(w.dirs.Show(f.path), text)
	}
	return f, err
}

// proposals learns routines from the turns that a plugin answered, the newest
// first. It leaves out those whose prompts a routine in the file takes already.
func (s *Session) proposals(ctx context.Context, plugin string) (proposed []routine.Routine) {
	jobs, _ := s.store.RoutineJobs(ctx, s.Principal(), plugin) // without them nothing is proposed
	if len(jobs) < 2 {
		return nil
	}
	f, _ := s.readRoutines(plugin) // a broken file is reported when it is listed or used
	for i, newer := range jobs {
		for _, older := range jobs[i+1:] {
			if slices.ContainsFunc(slices.Concat(f.routines, proposed), func(r routine.Routine) bool { _, ok := r.Match(newer.Prompt); return ok }) {
				break
			}
			if r, ok := routine.Learn(routine.Turn{Prompt: older.Prompt, Input: older.Plugin.Input}, routine.Turn{Prompt: newer.Prompt, Input: newer.Plugin.Input}); ok {
				proposed = append(proposed, r)
			}
		}
	}
	return proposed
}

// Routines lists the routines of all plugins, by the plugin's name.
func (s *Session) Routines(ctx context.Context) (list []Routine) {
	for _, plugin := range s.forge.List() {
		f, err := s.readRoutines(plugin.Name)
		if err != nil {
			s.warner("routine")(err.Error())
		}
		for i, r := range slices.Concat(f.routines, s.proposals(ctx, plugin.Name)) {
			entry := Routine{Name: plugin.Name, Routine: r, Status: "proposed"}
			if i < len(f.routines) && s.trust.Approved(f.item) {
				entry.Status = "accepted"
			}
			entry.Runs, _ = s.store.RoutineRuns(ctx, plugin.Name, r.Template) // the list is of use without them
			list = append(list, entry)
		}
	}
	return list
}

// AcceptRoutines saves a plugin's proposed routines beside it, and approves that
// file. It returns all that the file holds.
func (s *Session) AcceptRoutines(ctx context.Context, plugin string) ([]routine.Routine, error) {
	if s.isGuest() {
		return nil, errOwnersRoutines
	}
	f, err := s.readRoutines(plugin)
	if err != nil {
		return nil, err
	}
	proposed := s.proposals(ctx, plugin)
	all := slices.Concat(f.routines, proposed)
	switch {
	case len(all) == 0:
		return nil, fmt.Errorf("no routine is proposed for %q; `mentask routines list` shows those that are", plugin)
	case !s.trust.Trusted():
		return nil, errors.New("routines run only in a trusted folder; run `mentask trust` first")
	case len(proposed) > 0:
		f.item.Content = string(routine.Format(all))
		if err := textfile.WriteAtomic(f.path, []byte(f.item.Content), 0o644); err != nil {
			return nil, err
		}
	}
	return all, s.trust.Approve(f.item)
}

// RemoveRoutines deletes a plugin's routines, and forgets the turns that would
// propose them again.
func (s *Session) RemoveRoutines(ctx context.Context, plugin string) error {
	if s.isGuest() {
		return errOwnersRoutines
	}
	f, err := s.readRoutines(plugin)
	if err == nil && len(f.routines)+len(s.proposals(ctx, plugin)) == 0 {
		return fmt.Errorf("%q has no routine; `mentask routines list` shows them", plugin)
	}
	if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(s.trust.Withdraw(f.item), s.store.ForgetRoutineJobs(plugin))
}

// routineOffers are the routines that trusting the workspace would approve.
func (w *Workspace) routineOffers() (offers []config.Offer) {
	for _, plugin := range w.forge.List() {
		if f, _ := w.readRoutines(plugin.Name); len(f.routines) > 0 { // a broken file cannot run
			offers = append(offers, config.Offer{Item: f.item, Summary: plugin.Name + " answers these prompts with no model", Active: w.trust.Approved(f.item)})
		}
	}
	return offers
}
