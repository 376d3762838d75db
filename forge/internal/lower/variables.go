package lower

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mentask-go/mentask/forge/internal/synth"
	"github.com/mentask-go/mentask/internal/limits"
)

// assignVariables gives each register a variable. Yaegi allocates every variable of
// a function on each call and pays for each copy, so registers of one type
// share a variable whenever their values are never needed at the same time.
func (c *code) assignVariables() {
	conflicts := c.conflicts()
	if conflicts == nil {
		for i := range c.registers {
			c.registers[i].pinned = true
		}
	}
	leader := c.joinMoves(conflicts)
	var count int
	variables := map[synth.ID][]string{}
	for i := range c.registers {
		r, head := &c.registers[i], leader(i)
		lead := &c.registers[head]
		if lead.name == "" && !lead.pinned {
			taken := map[string]bool{}
			for other := range conflicts[head] {
				taken[c.registers[leader(other)].name] = true
			}
			if free := slices.IndexFunc(variables[r.typ], func(name string) bool { return !taken[name] }); free >= 0 {
				lead.name = variables[r.typ][free]
			}
		}
		if lead.name == "" {
			count++
			lead.name = "v" + strconv.Itoa(count)
			if !lead.pinned {
				variables[r.typ] = append(variables[r.typ], lead.name)
			}
		}
		r.name = lead.name
	}
}

type registerSet map[int]bool

// joinMoves merges the two sides of each move that allows it, and returns the
// function that finds the register that stands for a merged group.
func (c *code) joinMoves(conflicts []registerSet) (leader func(int) int) {
	joined := map[int]int{}
	leader = func(r int) int {
		next, ok := joined[r]
		if !ok {
			return r
		}
		joined[r] = leader(next)
		return joined[r]
	}
	for _, b := range c.all {
		for _, s := range b.statements {
			if !s.isMove {
				continue
			}
			to, from := leader(s.writes[0]), leader(s.reads[0])
			if to == from || !c.canShare(to, from) || conflicts[to][from] {
				continue
			}
			joined[from] = to
			for other := range conflicts[from] {
				conflicts[to][other], conflicts[other][to] = true, true
			}
		}
	}
	return leader
}

func (c *code) canShare(a, b int) bool {
	x, y := c.registers[a], c.registers[b]
	return x.typ == y.typ && !x.pinned && !y.pinned
}

// conflicts returns, for each register, those that are live where it is set. It
// returns nil if so many are live at once that finding out would be slow.
func (c *code) conflicts() []registerSet {
	liveOut := c.liveness()
	if liveOut == nil {
		return nil
	}
	conflicts := make([]registerSet, len(c.registers))
	for i := range conflicts {
		conflicts[i] = registerSet{}
	}
	for _, b := range c.all {
		live := maps.Clone(liveOut[b])
		c.markLive(live, registersIn(b.cond))
		for _, s := range slices.Backward(b.statements) {
			c.markLive(live, s.writes)
			if len(live) > limits.InterpretedLiveValues {
				return nil
			}
			for _, written := range s.writes {
				for other := range live {
					if other != written && c.canShare(written, other) {
						conflicts[written][other], conflicts[other][written] = true, true
					}
				}
			}
			for _, written := range s.writes {
				delete(live, written)
			}
			c.markLive(live, s.reads)
		}
	}
	return conflicts
}

func (c *code) markLive(live registerSet, regs []int) {
	for _, r := range regs {
		if !c.registers[r].pinned {
			live[r] = true
		}
	}
}

// liveness returns the registers that are needed after each block, or nil if
// there are too many.
func (c *code) liveness() map[*block]registerSet {
	liveOut, written, before := map[*block]registerSet{}, map[*block]registerSet{}, map[*block][]*block{}
	type need struct {
		b   *block
		reg int
	}
	var needs []need // registers that are live where a block begins
	for _, b := range c.all {
		liveOut[b], written[b] = registerSet{}, registerSet{}
		for _, next := range b.next {
			before[next] = append(before[next], b)
		}
		for _, s := range b.withCondition() {
			for _, r := range s.reads {
				if !written[b][r] && !c.registers[r].pinned {
					needs = append(needs, need{b, r})
				}
			}
			c.markLive(written[b], s.writes)
		}
	}
	for len(needs) > 0 {
		n := needs[len(needs)-1]
		needs = needs[:len(needs)-1]
		for _, b := range before[n.b] {
			if liveOut[b][n.reg] {
				continue
			}
			if liveOut[b][n.reg] = true; len(liveOut[b]) > limits.InterpretedLiveValues {
				return nil
			}
			if !written[b][n.reg] {
				needs = append(needs, need{b, n.reg})
			}
		}
	}
	return liveOut
}

// dropUnread removes the moves and closures whose results nothing reads.
func (c *code) dropUnread() {
	for dropped := true; dropped; {
		dropped = false
		read := registerSet{}
		for _, b := range c.all {
			for _, s := range b.withCondition() {
				for _, r := range s.reads {
					read[r] = true
				}
			}
		}
		for _, b := range c.all {
			b.statements = slices.DeleteFunc(b.statements, func(s statement) bool {
				unread := (s.isMove || s.isPure) && !read[s.writes[0]] && !c.registers[s.writes[0]].pinned
				dropped = dropped || unread
				return unread
			})
		}
	}
}
