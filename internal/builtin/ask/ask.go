// Package ask lets a model put a question to the user in mid-turn.
package ask

import (
	"context"
	"errors"

	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Func shows a question and returns the answer, which need not be one of the
// options. An empty answer declines.
type Func func(ctx context.Context, question string, options []string) (string, error)

type input struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
}

// Tool returns ask_user. AskerOf is given a call's Session, and returns nil if
// nobody is there to answer.
func Tool(askerOf func(session string) Func) tools.Tool {
	t := tools.New("ask_user", "Ask the user for a decision that only they can make.",
		func(context.Context, *tools.Call, input) (trust.Access, error) { return trust.Access{}, nil },
		func(ctx context.Context, call *tools.Call, in input) (tools.Result, error) {
			ask := askerOf(call.Session)
			if ask == nil {
				return tools.Result{}, errors.New("nobody is there to answer: take the safest reasonable choice and say which, or end your turn with the question")
			}
			answer, err := ask(ctx, in.Question, in.Options)
			if err == nil && answer == "" {
				answer = "The user declined to answer."
			}
			return tools.Result{Content: answer}, err
		})
	t.Title, t.Subject, t.Kind = "Ask", []string{"question"}, "ask"
	return t
}
