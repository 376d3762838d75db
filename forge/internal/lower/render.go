package lower

import (
	"fmt"
	"slices"
	"strings"
)

// text returns the body of a function that begins at entry.
func (c *code) text(entry *block) string {
	body := c.render(entry)
	return c.declarations(false) + c.bindAddresses() + body
}

// declarations declares the variables of the body, or of the function around
// it. Yaegi zeroes them all on entry, and would allocate each again if it ran
// the declaration, so the code jumps over them; the compiler would not allow that.
func (c *code) declarations(outside bool) string {
	var text strings.Builder
	declared, mentions := map[string]bool{}, map[int]int{}
	for _, b := range c.all {
		b.countMentions(mentions, 1)
	}
	for i, r := range c.registers {
		if r.outside == outside && r.name[0] == 'v' && !declared[r.name] && (outside || mentions[i] > 0) {
			declared[r.name] = true
			fmt.Fprintf(&text, "var %s %s\n", r.name, c.program.typeName(r.typ))
		}
	}
	if text.Len() == 0 {
		return ""
	}
	label := "body"
	if outside {
		label = "around"
	}
	return fmt.Sprintf("goto %[1]s\n%[2]s%[1]s:\n{}\n", label, &text)
}

func (c *code) substituteNames(text string) string {
	return replaceRegisters(text, func(n int) string { return c.registers[n].name })
}

// lines returns the statements of b, without the moves between registers that share a
// variable.
func (c *code) lines(b *block) string {
	var text strings.Builder
	var run []statement
	for _, s := range b.statements {
		switch {
		case s.isMove && c.registers[s.writes[0]].name == c.registers[s.reads[0]].name:
		case s.op != nil:
			run = append(run, s)
		default:
			text.WriteString(c.step(run) + c.substituteNames(s.text) + "\n")
			run = nil
		}
	}
	return text.String() + c.step(run)
}

// render writes the blocks that entry leads to.
func (c *code) render(entry *block) string {
	c.joinBlocks(entry)
	lines := map[*block]string{}
	for _, b := range c.all {
		lines[b] = c.lines(b)
	}
	order := layOut(entry, lines)
	labels := map[*block]string{}
	jump := func(to *block) string {
		if labels[to] == "" {
			labels[to] = fmt.Sprintf("L%d", len(labels))
		}
		return "goto " + labels[to]
	}
	for i, b := range order {
		if b.cond != "" {
			lines[b] += fmt.Sprintf("if %s { %s }\n", c.substituteNames(b.cond), jump(b.next[0]))
		}
		if n := len(b.next); n > 0 && (i+1 == len(order) || order[i+1] != b.next[n-1]) {
			lines[b] += jump(b.next[n-1]) + "\n"
		}
	}
	var text strings.Builder
	for _, b := range order {
		if labels[b] != "" {
			text.WriteString(labels[b] + ":\n")
			// Yaegi loops for ever on a bare return that two jumps reach.
			if lines[b] == "" || lines[b] == "return\n" {
				text.WriteString("{}\n")
			}
		}
		text.WriteString(lines[b])
	}
	return text.String()
}

// joinBlocks appends to each block the blocks that only it jumps to, which makes
// for longer steps.
func (c *code) joinBlocks(entry *block) {
	ways := map[*block]int{entry: 1}
	for _, b := range c.all {
		for _, next := range b.next {
			ways[next]++
		}
	}
	for _, b := range c.all {
		for len(b.next) == 1 && ways[b.next[0]] == 1 && b.next[0] != b {
			next := b.next[0]
			b.statements, b.cond, b.next = append(b.statements, next.statements...), next.cond, next.next
			*next = block{}
		}
	}
}

// layOut routes jumps past empty blocks, and orders the blocks that are left so
// that each falls into its last successor where it can.
func layOut(entry *block, lines map[*block]string) []*block {
	var order []*block
	placed := map[*block]bool{}
	for waiting := []*block{entry}; len(waiting) > 0; {
		b := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if placed[b] {
			continue
		}
		placed[b] = true
		order = append(order, b)
		for i, next := range b.next {
			var passed []*block // an empty loop has no end
			for lines[next] == "" && len(next.next) == 1 && !slices.Contains(passed, next) {
				passed, next = append(passed, next), next.next[0]
			}
			b.next[i] = next
		}
		waiting = append(waiting, b.next...)
	}
	return order
}
