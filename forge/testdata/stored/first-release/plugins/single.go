// Gives a number.
//
//mentask:api 1
//mentask:allow write
package single

import "context"

type Input struct{}

func Run(context.Context, Input) (int, error) { return 4, nil }
