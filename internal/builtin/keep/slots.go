package keep

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// slot is a place in a command where an input goes.
type slot struct {
	input      string
	start, end int
	// quote is the quotation mark that is open there, if any.
	quote string
	// inCode is set where the shell or another program may read the value as code:
	// in a script, a pattern or a variable. No quoting is safe there.
	inCode bool
}

// findSlots returns the places of the inputs' literals in a command, in order.
func findSlots(command string, inputs map[string]string) ([]slot, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, fmt.Errorf("the command cannot be read: %w", err)
	}
	plain := plainTextSpans(file, command)
	var all []slot
	longestFirst := func(a, b string) int { return cmp.Or(len(inputs[b])-len(inputs[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(inputs), longestFirst) {
		literal := inputs[name]
		if literal == "" || literal[0] == '-' {
			return nil, fmt.Errorf("the input %s is %q; it must be a value in the command, and no option", name, literal)
		}
		found, aloneInCode, onlyInFileNames := 0, false, true
		for from := 0; strings.Contains(command[from:], literal); {
			s := slot{input: name, start: from + strings.Index(command[from:], literal), inCode: true}
			s.end, from = s.start+len(literal), s.start+1
			if splitsWord(command[:s.start], literal) || splitsWord(literal, command[s.end:]) ||
				slices.ContainsFunc(all, func(other slot) bool { return s.start < other.end && other.start < s.end }) {
				continue
			}
			if i := slices.IndexFunc(plain, func(span slot) bool { return span.start <= s.start && s.end <= span.end }); i >= 0 {
				isPattern := regexp.MustCompile(`[*?[{\\]|(^|[=:])~`).MatchString(literal)
				// An argument of several words may be a query or a script, for a program that codeTakingPrograms lacks.
				amongWords := strings.ContainsAny(command[plain[i].start:s.start]+command[s.end:plain[i].end], " \t'\"")
				if !isPattern && !amongWords {
					s.quote, s.inCode = plain[i].quote, false
				}
			}
			onlyInFileNames = onlyInFileNames && inFileName(command, s)
			found, aloneInCode, all = found+1, aloneInCode || s.inCode && standsAlone(command, s), append(all, s)
		}
		switch {
		case found == 0:
			return nil, fmt.Errorf("the command does not hold %q, apart from longer words and other inputs; give the input %s as it stands there", literal, name)
		case found > 1 && aloneInCode && !strings.ContainsFunc(literal, isPunctuation):
			return nil, fmt.Errorf("%q also stands by itself in the command's code, where it may mean something else; give the input %s with more text around it, such as a whole file name", literal, name)
		case found > 1 && !onlyInFileNames && regexp.MustCompile(`^\d\d?$`).MatchString(literal):
			return nil, fmt.Errorf("the command holds %s in %d places, which may mean different things; run it with a value for %s that it holds only once, and keep that", literal, found, name)
		}
	}
	slices.SortFunc(all, func(a, b slot) int { return a.start - b.start })
	return all, nil
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// splitsWord reports whether two neighbouring texts meet inside a word or a number.
func splitsWord(left, right string) bool {
	l, _ := utf8.DecodeLastRuneInString(left)
	r, _ := utf8.DecodeRuneInString(right)
	return unicode.IsLetter(l) && unicode.IsLetter(r) || unicode.IsDigit(l) && unicode.IsDigit(r)
}

// standsAlone reports whether a slot is not part of a file name or of a string.
func standsAlone(command string, s slot) bool {
	before, _ := utf8.DecodeLastRuneInString(command[:s.start])
	after, _ := utf8.DecodeRuneInString(command[s.end:])
	return isPunctuation(before) && !strings.ContainsRune(`/_-"'`, before) && after != '/'
}

// inFileName reports whether a slot is in a word that has a dot or a slash.
func inFileName(command string, s slot) bool {
	const separators = " \t\n|;&<>()'\""
	start := strings.LastIndexAny(command[:s.start], separators) + 1
	end := s.end + strings.IndexAny(command[s.end:]+" ", separators)
	return strings.ContainsAny(command[start:end], "./")
}

// codeTakingPrograms are programs that take a script, or another command, as an argument.
const codeTakingPrograms = " eval source . sh bash zsh dash ssh su sudo env xargs find watch timeout nice nohup time command exec trap let printf test [ read unset " +
	"sed awk gawk mawk jq yq sqlite3 psql mysql make "

// plainTextSpans returns the parts of a command that no program reads as code: file
// names and other plain arguments.
func plainTextSpans(file *syntax.File, command string) (spans []slot) {
	text := func(n syntax.Node) string { return command[n.Pos().Offset():min(int(n.End().Offset()), len(command))] }
	add := func(n syntax.Node, quote string, inset int) {
		spans = append(spans, slot{start: int(n.Pos().Offset()) + inset, end: int(n.End().Offset()) - inset, quote: quote})
	}
	addWord := func(word *syntax.Word) {
		if strings.ContainsAny(text(word), "(){};\n\\") {
			return
		}
		for _, part := range word.Parts {
			switch part := part.(type) {
			case *syntax.Lit:
				add(part, "", 0)
			case *syntax.SglQuoted:
				if !part.Dollar {
					add(part, "'", 1)
				}
			case *syntax.DblQuoted:
				if len(part.Parts) == 1 && !strings.ContainsAny(text(part), "$`") {
					add(part, `"`, 1)
				}
			}
		}
	}
	// What is printed may be piped into an interpreter.
	piped := regexp.MustCompile(`\|\s*(\S*/)?(\w*sh|python\S*|node|perl|ruby|xargs|sqlite3|psql|mysql)\b|\b(eval|source)\b`).MatchString(command)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.Redirect:
			if node.Op == syntax.RdrIn || node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				addWord(node.Word)
			}
			return false
		case *syntax.CallExpr:
			if piped || len(node.Args) == 0 {
				return false
			}
			if strings.Contains(codeTakingPrograms, " "+path.Base(text(node.Args[0]))+" ") {
				for _, word := range filesAfterScript(node.Args, text) {
					addWord(word)
				}
				return false
			}
			for i, word := range node.Args[1:] {
				// The word after an option such as -c, -e or --eval is code. The -c of wc
				// and grep only counts.
				option := text(node.Args[i])
				counts := slices.Contains([]string{"wc", "grep", "uniq", "head", "tail"}, text(node.Args[0]))
				if counts || option[0] != '-' || !strings.HasSuffix(option, "c") && !strings.HasSuffix(option, "e") && !strings.HasSuffix(option, "eval") {
					addWord(word)
				}
			}
		}
		return true
	})
	return spans
}

// filesAfterScript returns the files that a call of awk, sed or jq names after its
// script. It returns none if an option leaves in doubt which word the script is.
func filesAfterScript(args []*syntax.Word, text func(syntax.Node) string) []*syntax.Word {
	// These options are one word each, and none of them supplies the script.
	options, known := map[string]string{"awk": `^-F[^'"]|^-F['"][^'"]`, "sed": `^-[nErsuz]+$`, "jq": `^-[rcsSeM]+$`}[text(args[0])]
	if !known {
		return nil
	}
	if text(args[0]) == "sed" && runtime.GOOS == "linux" {
		options += `|^-i$` // elsewhere, the word after -i is a suffix
	}
	harmless := regexp.MustCompile(options)
	for args = args[1:]; len(args) > 0 && harmless.MatchString(text(args[0])); {
		args = args[1:]
	}
	isOption := func(word *syntax.Word) bool { return strings.HasPrefix(strings.TrimLeft(text(word), `'"`), "-") }
	if len(args) == 0 || slices.ContainsFunc(args, isOption) {
		return nil
	}
	return args[1:]
}

// codePattern returns a regular expression for the values that are safe in code
// wherever literal is: a number for a number, and otherwise letters, digits and the
// harmless punctuation that literal has.
func codePattern(literal string) string {
	const number = `^\d+(\.\d+)?$`
	if regexp.MustCompile(number).MatchString(literal) {
		return number
	}
	marks := ""
	for _, mark := range "/*?:@+,=%" {
		if strings.ContainsRune(literal, mark) {
			marks += string(mark)
		}
	}
	word := `[\pL\pN_.` + marks + `][\pL\pN_.` + marks + `-]*`
	if strings.Contains(literal, " ") {
		return "^" + word + "( " + word + ")*$"
	}
	return "^" + word + "$"
}
