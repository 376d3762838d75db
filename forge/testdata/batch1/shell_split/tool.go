// Splits a command line into words with a goto state machine.
package shell_split

import (
	"context"
	"errors"
)

// Input is the tool's arguments.
type Input struct {
	// the command line
	Line string `json:"line"`
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var (
		words []string
		cur   []byte
		quote byte
		i     int
	)
	s := in.Line
blank:
	for i < len(s) && s[i] == ' ' {
		i++
	}
	if i == len(s) {
		return words, nil
	}
word:
	if i == len(s) || s[i] == ' ' {
		words, cur = append(words, string(cur)), nil
		goto blank
	}
	switch s[i] {
	case '"', '\'':
		quote = s[i]
		i++
		goto quoted
	case '\\':
		i++
		fallthrough
	default:
		cur = append(cur, s[i])
		i++
		goto word
	}
quoted:
	for ; i < len(s); i++ {
		if s[i] == quote {
			i++
			goto word
		}
		cur = append(cur, s[i])
	}
	return nil, errors.New("unterminated quote")
}
