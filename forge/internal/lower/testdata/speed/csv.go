package fixture

import (
	"context"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
)

func Run(ctx context.Context, n int) (int, error) {
	rows, err := csv.NewReader(strings.NewReader(strings.Repeat(" Ann ,12.5,7\n", n))).ReadAll()
	if err != nil {
		return 0, err
	}
	var out strings.Builder
	for i, row := range rows {
		price, err := strconv.ParseFloat(row[1], 64)
		if err != nil {
			return 0, err
		}
		out.WriteString(fmt.Sprintf("%d,%s,%.2f\n", i, strings.TrimSpace(row[0]), price))
	}
	return out.Len(), nil
}
