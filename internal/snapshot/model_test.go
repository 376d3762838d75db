package snapshot

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var sequences = flag.Int("sequences", 40, "how many random sequences TestAgainstAModel runs")

// TestAgainstAModel interleaves two conversations, a user, kills, undos and redos.
// Every write has a content of its own. The model knows only what stood where when
// each call began and ended, and checks that:
//
//   - undo acts on its own conversation;
//   - unasked, it takes back only changes made during that turn's calls, and none
//     that another conversation's call overlapped;
//   - it does take back each such change that nobody has touched since;
//   - redo brings back exactly what was there;
//   - in the end, undo and redo can reach every content that the user wrote.
func TestAgainstAModel(t *testing.T) {
	for seed := range uint64(*sequences) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &model{yard: newYard(t, ``), random: rand.New(rand.NewPCG(seed, 1)), owed: map[string]map[*modelTurn]bool{}, turns: map[string]*modelTurn{}}
			defer func() {
				if t.Failed() {
					t.Log("\n" + strings.Join(m.trace, "\n"))
				}
			}()
			m.write(".gitignore", "data/\n")
			m.must(os.Mkdir(m.path("data"), 0o755))
			if seed%3 == 0 {
				m.bounds.watches = 0
			}
			for _, id := range []string{"A", "B"} {
				a := &agent{yard: &yard{TB: t, dirs: m.dirs}, id: id}
				a.restart()
				a.bounds = m.bounds
				m.agents = append(m.agents, a)
			}
			for range 5 {
				m.mutate(nil)
			}
			for range 60 {
				m.step()
			}
			m.checkReachable()
		})
	}
}

var modelPaths = []string{"a", "b", "d/a", "d/b", "e/a", "e/b", "data/a", "data/b"}

// files gives the content of each path, and "" for none.
type files map[string]string

type model struct {
	*yard
	random *rand.Rand
	agents []*agent
	turns  map[string]*modelTurn // by prompt
	// owed holds the user's contents that must stay reachable, each with the turns
	// during whose calls it was put in place. For those it is their own work.
	owed   map[string]map[*modelTurn]bool
	serial int
	trace  []string
}

type agent struct {
	*yard
	id   string
	turn *modelTurn
	call *modelCall
}

type modelTurn struct {
	edges map[string][]edge
	// unsure is set if undo may ask about more than it must, and undone once it has run.
	unsure, undone bool
}

// edge is a change of one path during one call.
type edge struct {
	before, after string
	overlapped    bool
}

type modelCall struct {
	anywhere bool
	paths    []string // named, or endangered
	before   files
	end      func()
	others   []*modelCall
}

func (c *modelCall) covers(path string) bool {
	return slices.Contains(c.paths, path) || c.anywhere && !strings.HasPrefix(path, "data/")
}

func (m *model) log(format string, args ...any) {
	m.trace = append(m.trace, fmt.Sprintf(format, args...))
}

func (m *model) files() files {
	all := files{}
	for _, path := range modelPaths {
		data, _ := os.ReadFile(m.path(path))
		all[path] = string(data)
	}
	return all
}

func (m *model) pick() string { return modelPaths[m.random.IntN(len(modelPaths))] }

func (m *model) step() {
	a := m.agents[m.random.IntN(2)]
	switch n := m.random.IntN(100); {
	case n < 22:
		m.mutate(nil)
	case n < 26 && a.turn != nil:
		m.log("%s is killed", a.id)
		if a.call != nil {
			if n == 25 {
				age() // so that its changes are known to be from before the kill
			}
			a.turn.unsure = true
			m.noteEdges(a)
		}
		a.kill()
		a.turn, a.call = nil, nil
	case a.call != nil && n < 65:
		m.mutate(a)
	case a.call != nil:
		m.endCall(a)
	case a.turn != nil && n < 50:
		m.endTurn(a)
	case a.turn != nil || n < 60:
		m.startCall(a)
		m.mutate(a)
		if m.random.IntN(2) == 0 {
			m.endCall(a)
		}
	default:
		m.takeBack(a, n < 88)
	}
}

func (m *model) startCall(a *agent) {
	if a.turn == nil {
		prompt := fmt.Sprint(a.id, len(m.turns))
		a.turn = &modelTurn{edges: map[string][]edge{}}
		m.turns[prompt] = a.turn
		a.Begin(Label{Conversation: a.id, Prompt: prompt, Started: time.Now()})
		m.log("%s begins turn %s", a.id, prompt)
	}
	c := &modelCall{anywhere: m.random.IntN(3) > 0, paths: []string{m.pick()}, before: m.files()}
	call := Call{Writes: c.paths}
	if c.anywhere {
		call = Call{Anywhere: true, Endangered: []string{m.path(c.paths[0])}}
		if c.before[c.paths[0]] == "" {
			c.paths = nil
		}
	}
	m.log("%s starts a call: anywhere %v, %v", a.id, c.anywhere, c.paths)
	c.end = a.start(call)
	m.overlap(c, a.turn)
	a.call = c
}

// overlap notes that c runs beside the calls that are running.
func (m *model) overlap(c *modelCall, turn *modelTurn) {
	for _, other := range m.agents {
		if other.call != nil {
			c.others, other.call.others = append(c.others, other.call), append(other.call.others, c)
			turn.unsure, other.turn.unsure = true, true
		}
	}
}

func (m *model) noteEdges(a *agent) {
	for path, now := range m.files() {
		if c := a.call; c.covers(path) && now != c.before[path] {
			overlapped := slices.ContainsFunc(c.others, func(other *modelCall) bool { return other.covers(path) })
			a.turn.edges[path] = append(a.turn.edges[path], edge{c.before[path], now, overlapped})
		}
	}
}

func (m *model) endCall(a *agent) {
	m.log("%s ends its call", a.id)
	m.noteEdges(a)
	a.call.end()
	a.call = nil
}

func (m *model) endTurn(a *agent) {
	m.log("%s ends its turn", a.id)
	m.must(a.End())
	a.turn = nil
}

// mutate makes one change: the user's if by is nil. An agent keeps to its call's scope.
func (m *model) mutate(by *agent) {
	who, path, to, op := "user", m.pick(), m.pick(), m.random.IntN(8)
	if by != nil {
		if who = by.id; !by.call.anywhere {
			path, op = by.call.paths[0], op%4
		}
		if !by.call.covers(path) || op == 4 && !by.call.covers(to) {
			return
		}
	}
	before := m.files()
	m.serial++
	content := fmt.Sprint(who, m.serial)
	// A change that cannot be made is no change.
	switch op {
	case 0, 1, 7:
		m.write(path, content)
	case 2: // as an editor saves
		m.write("data/swap", content)
		m.must(os.MkdirAll(filepath.Dir(m.path(path)), 0o755))
		m.must(os.Rename(m.path("data/swap"), m.path(path)))
	case 3:
		_ = os.Remove(m.path(path))
	case 4:
		_ = os.Rename(m.path(path), m.path(to))
		for _, a := range m.agents {
			if a.call != nil && strings.HasPrefix(path, "data/") {
				a.turn.unsure = true // it may have come from a place with no copy
			}
		}
	case 5:
		folders, i := []string{"d", "e"}, m.random.IntN(2)
		_ = os.Rename(m.path(folders[i]), m.path(folders[1-i]))
	case 6:
		_ = os.RemoveAll(m.path([]string{"d", "e"}[m.random.IntN(2)]))
	}
	after := m.files()
	m.log("%s: op %d: %s", who, op, describeChange(before, after))
	if by == nil && slices.Contains(slices.Collect(maps.Values(after)), content) {
		m.owed[content] = map[*modelTurn]bool{}
	}
	for path, was := range before {
		switch {
		case was == after[path]:
		case by == nil && !slices.Contains(slices.Collect(maps.Values(after)), was), by != nil && m.owed[was][by.turn]:
			delete(m.owed, was) // the user destroyed it, or a turn what counts as its own
		}
	}
	if by == nil {
		m.notePlaced(before, after)
	}
}

func (m *model) notePlaced(before, after files) {
	for path, now := range after {
		for _, a := range m.agents {
			if now != before[path] && m.owed[now] != nil && a.call != nil && (a.call.anywhere || a.call.covers(path)) {
				m.owed[now][a.turn] = true
			}
		}
	}
}

func describeChange(before, after files) (text string) {
	for _, path := range modelPaths {
		if before[path] != after[path] {
			text += fmt.Sprintf("%s %q>%q; ", path, before[path], after[path])
		}
	}
	return text
}

// run applies a plan, and returns the files before and after.
func (m *model) run(a *agent, plan *Plan, how Resolution) (before, after files) {
	before = m.files()
	said := a.apply(plan, how)
	after = m.files()
	m.log("%s: %s of %s, resolution %d: %s (%s)", a.id, plan.Command, plan.Turns[0].Prompt, how, describeChange(before, after), said)
	if got := plan.Turns[0].Conversation; got != a.id {
		m.Fatalf("it was a turn of %s", got)
	}
	c, turn := &modelCall{}, m.turns[plan.Turns[0].Prompt]
	for path := range before {
		if before[path] != after[path] {
			if c.paths = append(c.paths, path); plan.Command == redoCommand {
				turn.edges[path] = append(turn.edges[path], edge{before: before[path], after: after[path]})
			}
		}
	}
	m.overlap(c, &modelTurn{})
	m.notePlaced(before, after)
	return before, after
}

func (m *model) takeBack(a *agent, undo bool) {
	makePlan := a.Redo
	if undo {
		makePlan = a.Undo
	}
	plan, err := makePlan(a.id)
	if errors.Is(err, ErrNothing) {
		for prompt, turn := range m.turns {
			if undo && strings.HasPrefix(prompt, a.id) && len(turn.due(m.files())) > 0 {
				m.Fatalf("nothing to undo, with %s left", prompt)
			}
		}
		return
	}
	m.must(err)
	how := []Resolution{KeepMine, KeepMine, Merge, Overwrite}[m.random.IntN(4)]
	before, after := m.run(a, plan, how)
	if !undo {
		return
	}
	turn := m.turns[plan.Turns[0].Prompt]
	for path := range before {
		leaves := slices.ContainsFunc(turn.edges[path], func(e edge) bool { return !e.overlapped && e.after == before[path] })
		reaches := slices.ContainsFunc(turn.edges[path], func(e edge) bool { return !e.overlapped && e.before == after[path] })
		if how == KeepMine && before[path] != after[path] && (!leaves || !reaches) {
			m.Fatalf("%s was taken back unasked; the turn's changes to it are %v", path, turn.edges[path])
		}
	}
	for path, want := range turn.due(before) {
		if after[path] != want {
			m.Fatalf("%s is %q, want %q", path, after[path], want)
		}
	}
	if turn.undone = true; !maps.Equal(before, after) && m.random.IntN(3) == 0 {
		if _, again := m.run(a, a.planned(a.Redo(a.id)), KeepMine); !maps.Equal(again, before) {
			m.Fatalf("redo missed: %s", describeChange(again, before))
		}
	}
}

// due returns what an undo must restore: the paths that only this turn has changed.
func (turn *modelTurn) due(now files) files {
	due := files{}
	for path, edges := range turn.edges {
		at := edges[0].before
		for _, e := range edges {
			if at != e.before {
				at = "someone else's"
				break
			}
			at = e.after
		}
		if !turn.unsure && !turn.undone && at == now[path] && at != edges[0].before {
			due[path] = edges[0].before
		}
	}
	return due
}

// checkReachable runs through the whole history, and looks for the user's contents.
func (m *model) checkReachable() {
	for _, a := range m.agents {
		if a.call != nil {
			m.endCall(a)
		}
		if a.turn != nil {
			m.endTurn(a)
		}
		if len(a.notices) > 0 {
			m.Errorf("notices: %q", a.notices)
		}
	}
	strike := func() {
		for _, content := range m.files() {
			delete(m.owed, content)
		}
	}
	strike()
	// Each round brings one more layer to the top: what was left, then the versions in between.
	for range 4 {
		for _, a := range m.agents {
			for _, makePlan := range []func(string) (*Plan, error){a.Undo, a.Redo} {
				for len(m.owed) > 0 {
					plan, err := makePlan(a.id)
					if errors.Is(err, ErrNothing) {
						break
					}
					m.run(a, a.planned(plan, err), Overwrite)
					strike()
				}
			}
		}
	}
	if len(m.owed) > 0 {
		m.Errorf("unreachable: %q", slices.Sorted(maps.Keys(m.owed)))
	}
}
