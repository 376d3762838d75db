// Package highlight splits code into tokens, for the terminal and the page to colour.
//
// It needs version 3 of Chroma. Version 2 parses some 250 language definitions at
// each start of the program and of every plugin worker.
package highlight

import (
	"slices"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/mentask-go/mentask/internal/limits"
)

// Lexer returns the lexer of a language, which is given by its name or by a file's, or
// nil. A lookup can take milliseconds, so a caller that redraws keeps the result.
func Lexer(language string) chroma.Lexer {
	if language == "" || language == "text" {
		return nil
	}
	disablePlan9RC()
	return lexers.Get(language)
}

// Chroma's lexer for Plan 9's rc never returns on a lone backquote. It is replaced in the
// registry, since Markdown's lexer would also call it for a block marked "rc".
var disablePlan9RC = sync.OnceFunc(func() {
	lexers.Register(chroma.MustNewLexer(lexers.Plan9RC.Config(), lexers.PlaintextRules))
})

// Tokens splits code. The tokens may end in a newline that code lacks. Code is one plain
// token if lexer is nil, would be slow, fails, or would change the text.
func Tokens(lexer chroma.Lexer, code string) (tokens []chroma.Token) {
	plain := []chroma.Token{{Type: chroma.Text, Value: code}}
	if lexer == nil || len(code) > limits.HighlightBytes {
		return plain
	}
	// A lexer panics when one of its patterns times out, as it can on a busy machine.
	defer func() {
		if recover() != nil {
			tokens = plain
		}
	}()
	stream, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, code)
	if err != nil {
		return plain
	}
	tokens = slices.Collect(stream)
	if text := chroma.Stringify(tokens...); text != code && text != code+"\n" {
		return plain
	}
	return tokens
}
