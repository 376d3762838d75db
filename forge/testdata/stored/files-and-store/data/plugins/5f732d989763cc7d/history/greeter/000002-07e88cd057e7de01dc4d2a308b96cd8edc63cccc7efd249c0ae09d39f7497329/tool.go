// Gives its greeting, and the one that it gave last.
//
//mentask:allow store
package greeter

import (
	"context"
	_ "embed"
	"errors"

	"mentask/host"
)

//go:embed text/greeting.txt
var greeting string

type Input struct{}

func Run(ctx context.Context, _ Input) (string, error) {
	last, err := host.Get(ctx, "last")
	return greeting + " after " + last, errors.Join(err, host.Put(ctx, "last", greeting))
}
