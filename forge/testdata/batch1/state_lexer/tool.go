// Tokenises a filter expression with state functions.
package state_lexer

import (
	"context"
	"strings"
	"unicode"
)

// Input is the tool's arguments.
type Input struct {
	// expression to scan
	Text string `json:"text"`
}

type Kind int

const (
	Ident Kind = iota + 1
	Number
	Quoted
	Operator
)

func (k Kind) MarshalText() ([]byte, error) {
	return []byte([]string{1: "ident", "number", "quoted", "op"}[k]), nil
}

type Token struct {
	Kind Kind
	Text string
}

type lexer struct {
	src        string
	start, pos int
	out        []Token
}

type stateFn func(*lexer) stateFn

func span(k Kind, ok func(rune) bool) stateFn {
	return func(l *lexer) stateFn {
		for l.pos < len(l.src) && ok(rune(l.src[l.pos])) {
			l.pos++
		}
		l.out = append(l.out, Token{k, l.src[l.start:l.pos]})
		if k == Quoted {
			l.pos++
		}
		return lexAny
	}
}

func lexAny(l *lexer) stateFn {
	if l.start = l.pos; l.pos >= len(l.src) {
		return nil
	}
	switch c := rune(l.src[l.pos]); {
	case c == ' ':
		l.pos++
		return lexAny
	case c == '\'':
		l.pos++
		l.start++
		return span(Quoted, func(r rune) bool { return r != c })
	case unicode.IsLetter(c):
		return span(Ident, unicode.IsLetter)
	case unicode.IsDigit(c):
		return span(Number, func(r rune) bool { return r == '.' || unicode.IsDigit(r) })
	}
	return span(Operator, func(r rune) bool { return strings.ContainsRune("<>=!&|", r) })
}

func Run(ctx context.Context, in Input) ([]Token, error) {
	l := &lexer{src: in.Text}
	for state := stateFn(lexAny); state != nil; {
		state = state(l)
	}
	return l.out, nil
}
