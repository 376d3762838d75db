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

// Tool returns ask_user. With a nil ask it tells the model that nobody is there.
func Tool(ask Func) tools.Tool {
	return tools.New("ask_user", "Ask the user for a decision that only they can make.",
		func(context.Context, *tools.Call, input) (trust.Access, error) { return trust.Access{}, nil },
		func(ctx context.Context, _ *tools.Call, in input) (tools.Result, error) {
			if ask == nil {
				return tools.Result{}, errors.New("nobody is there to answer: take the safest reasonable choice and say which, or end your turn with the question")
			}
			answer, err := ask(ctx, in.Question, in.Options)
			if err == nil && answer == "" {
				answer = "The user declined to answer."
			}
			return tools.Result{Content: answer}, err
		})
}
