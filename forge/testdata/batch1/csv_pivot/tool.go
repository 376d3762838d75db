// Pivots CSV sales records into an aligned table.
package csv_pivot

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Input is the tool's arguments.
type Input struct {
	// rows of region, quarter and amount, with a header
	CSV string `json:"csv"`
}

type cell struct{ row, col string }

func Run(ctx context.Context, in Input) ([]string, error) {
	records, err := csv.NewReader(strings.NewReader(in.CSV)).ReadAll()
	if err != nil {
		return nil, err
	}
	sums := map[cell]float64{}

	var rows, cols []string
	for _, r := range records[1:] {
		v, _ := strconv.ParseFloat(r[2], 64)
		sums[cell{r[0], r[1]}] += v
		rows, cols = append(rows, r[0]), append(cols, r[1])
	}
	for _, p := range []*[]string{&rows, &cols} {
		slices.Sort(*p)
		*p = slices.Compact(*p)
	}

	var buf bytes.Buffer
	tw := tabwriter.NewWriter(&buf, 0, 4, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(tw, "\t%s\t\n", strings.Join(cols, "\t"))
	for _, r := range rows {
		fmt.Fprint(tw, r, "\t")
		for _, c := range cols {
			fmt.Fprintf(tw, "%.2f\t", sums[cell{r, c}])
		}
		fmt.Fprintln(tw)
	}
	tw.Flush()
	return strings.Split(buf.String(), "\n"), nil
}
