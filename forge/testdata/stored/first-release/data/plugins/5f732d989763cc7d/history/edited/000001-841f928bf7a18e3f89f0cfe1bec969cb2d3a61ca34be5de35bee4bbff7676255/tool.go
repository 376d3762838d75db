// Gives a number.
//
//mentask:api 1
//mentask:allow write
package edited

import "context"

type Input struct{}

func Run(context.Context, Input) (int, error) { return 1, nil }
