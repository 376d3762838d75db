// Joins 300,000 orders to 20,000 customers, and writes the result as CSV.
package fixture

import (
	"bytes"
	"context"
	"encoding/csv"
	"os"
	"strconv"
)

type customer struct{ name, region string }

func read(path string) ([][]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return csv.NewReader(f).ReadAll()
}

func Run(_ context.Context, dir string) (int, error) {
	rows, err := read(dir + "/customers.csv")
	if err != nil {
		return 0, err
	}
	customers := map[string]customer{}
	for _, row := range rows {
		customers[row[0]] = customer{row[1], row[2]}
	}
	if rows, err = read(dir + "/orders.csv"); err != nil {
		return 0, err
	}
	var out bytes.Buffer
	w, totals := csv.NewWriter(&out), map[string]float64{}
	for _, row := range rows {
		c, ok := customers[row[1]]
		if !ok {
			continue
		}
		amount, err := strconv.ParseFloat(row[2], 64)
		if err != nil {
			return 0, err
		}
		totals[c.region] += amount
		if err := w.Write([]string{row[0], c.name, c.region, row[2]}); err != nil {
			return 0, err
		}
	}
	w.Flush()
	return out.Len() + int(totals["r1"]), w.Error()
}
