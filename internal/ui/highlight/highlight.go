// Package highlight splits code into tokens, for the terminal and the page to colour.
//
// It needs version 3 of Chroma. Version 2 parses some 250 language definitions at
// each start of the program and of every plugin worker.
package highlight

import (
	"slices"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/mentask-go/mentask/internal/limits"
)

// Tokens splits code by the rules of a language, which is given by its name or
// by a file's. The tokens may end in a newline that code lacks. Code is one plain
// token if the language is unknown, or if its lexer would be slow or change the text.
func Tokens(language, code string) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: code}}
	if language == "" || language == "text" || len(code) > limits.HighlightBytes {
		return plain
	}
	lexer := lexers.Get(language)
	if lexer == nil {
		return plain
	}
	stream, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, code)
	if err != nil {
		return plain
	}
	tokens := slices.Collect(stream)
	if text := chroma.Stringify(tokens...); text != code && text != code+"\n" {
		return plain
	}
	return tokens
}
