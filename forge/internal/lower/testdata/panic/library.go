package fixture

import (
	"context"
	"regexp"
	"strings"
)

func Run(ctx context.Context, n int) (any, error) {
	s := strings.Repeat("(", n)
	re := regexp.MustCompile(s) // want missing closing )
	return re.String(), nil
}
