package fixture

import (
	"context"
	"log"
)

func Run(ctx context.Context, n int) (any, error) {
	log.SetFlags(log.Lshortfile) // want log.Lshortfile
	return nil, nil
}
