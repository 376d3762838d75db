package fixture

import (
	"context"
	"runtime"
)

func Run(ctx context.Context, n int) (any, error) {
	_, _, line, _ := runtime.Caller(0) // want runtime.Caller would describe the interpreter
	return line, nil
}
