package shell

import (
	"slices"
	"strings"
)

// options are a command's arguments, sorted in the way of getopt.
type options struct {
	flags    []flag
	operands []word
	// unsure is set if some word is unknown, and so could be any flag.
	unsure bool
}

type flag struct {
	name  string
	value word
	// whole is set if name is known to be no abbreviation.
	whole bool
}

// scan takes flags from anywhere before "--". valued lists the short flags that
// take a value, then after spaces the long ones that do.
func scan(args []word, valued string) options { return scanArgs(args, valued, false) }

// scanLeading stops at the first operand, as a program that runs another does.
func scanLeading(args []word, valued string) options { return scanArgs(args, valued, true) }

func scanArgs(args []word, valued string, leading bool) (o options) {
	short, long, _ := strings.Cut(valued, " ")
	for len(args) > 0 {
		w := args[0]
		args = args[1:]
		switch {
		case w.known && w.text == "--":
			o.operands = append(o.operands, args...)
			return o
		case !w.known || len(w.text) < 2 || w.text[0] != '-':
			o.unsure = o.unsure || !w.known && !w.scratch
			if o.operands = append(o.operands, w); leading {
				o.operands = append(o.operands, args...)
				return o
			}
		case w.text[1] == '-':
			name, value, attached := strings.Cut(w.text, "=")
			o.flags = append(o.flags, flag{name, literal(value), slices.Contains(strings.Fields(long), name)})
			if !attached && slices.ContainsFunc(strings.Fields(long), func(l string) bool { return abbreviates(name, l) }) {
				args = o.takeValue(args)
			}
		default:
			if o.cluster(w.text[1:], short) {
				args = o.takeValue(args)
			}
		}
	}
	return o
}

// cluster adds the flags of a word such as "rn5", and reports whether the last
// one takes the next word as its value.
func (o *options) cluster(letters, valued string) bool {
	for i := range len(letters) {
		o.flags = append(o.flags, flag{"-" + letters[i:i+1], literal(""), true})
		if strings.IndexByte(valued, letters[i]) >= 0 {
			o.flags[len(o.flags)-1].value.text = letters[i+1:]
			return i == len(letters)-1
		}
	}
	return false
}

func (o *options) takeValue(args []word) []word {
	if len(args) == 0 {
		return nil
	}
	o.flags[len(o.flags)-1].value = args[0]
	o.unsure = o.unsure || !args[0].known
	return args[1:]
}

// abbreviates allows for GNU programs, which take "--out" for "--output".
func abbreviates(given, name string) bool {
	return given == name || len(given) > 2 && given[1] == '-' && strings.HasPrefix(name, given)
}

// values lists the values of the flags whose names, separated by spaces, are in names.
func (o options) values(names string) (all []word) {
	for _, f := range o.flags {
		for name := range strings.FieldsSeq(names) {
			if f.name == name || !f.whole && abbreviates(f.name, name) {
				all = append(all, f.value)
				break
			}
		}
	}
	return all
}

func (o options) has(names string) bool { return len(o.values(names)) > 0 }

// only reports whether every flag is one of names.
func (o options) only(names string) bool { return !o.unsure && len(o.values(names)) == len(o.flags) }

// operand is the text of the operand at i, if there is one.
func (o options) operand(i int) string {
	if i >= len(o.operands) {
		return ""
	}
	return o.operands[i].text
}

func from(words []word, i int) []word { return words[min(i, len(words)):] }
