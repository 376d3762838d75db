package highlight

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/mentask-go/mentask/internal/limits"
)

func TestCodeIsColouredOrLeftAsItIs(t *testing.T) {
	const line = "x := 1\n"
	for _, c := range []struct {
		language, code string
		coloured       bool
	}{
		{"go", line, true}, {"dir/main.go", line, true}, {"", line, false}, {"no-such-language", line, false},
		{"go", "x := 1\r\n", false}, // the lexer would drop the carriage return
		{"go", strings.Repeat(line, limits.HighlightBytes/len(line)+1), false},
	} {
		tokens := Tokens(Lexer(c.language), c.code)
		if (len(tokens) > 1) != c.coloured || chroma.Stringify(tokens...) != c.code {
			t.Errorf("%q as %q: %d tokens", c.code[:len(line)], c.language, len(tokens))
		}
	}
}

func TestAFaultyLexerLosesNoText(t *testing.T) {
	panicking := chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
		return chroma.Rules{"root": {{Pattern: ".", Type: chroma.Keyword, Mutator: chroma.Push("missing")}}}
	})
	const code = "```rc\necho `date\n```\n"
	for _, lexer := range []chroma.Lexer{panicking, Lexer("rc"), Lexer("app.rc"), Lexer("markdown")} {
		if got := chroma.Stringify(Tokens(lexer, code)...); got != code {
			t.Errorf("%q gives %q", lexer.Config().Name, got)
		}
	}
}

// Code is coloured while it arrives, so each lexer meets quotes and brackets that are
// not closed yet. One that never returns would freeze the screen.
func TestEveryLexerEndsOnUnfinishedCode(t *testing.T) {
	marks, random := strings.Split("`'\"\\/*#$@%{[(<=:-! a", ""), rand.New(rand.NewPCG(1, 2))
	for _, name := range lexers.Names(false) {
		lexer := Lexer(name)
		for _, mark := range marks {
			code := mark + marks[random.IntN(len(marks))] + "\n"
			if got := chroma.Stringify(Tokens(lexer, code)...); got != code && got != code+"\n" {
				t.Errorf("%s turns %q into %q", name, code, got)
			}
		}
	}
}
