// Estimates quantiles from Prometheus histogram buckets.
package prom_histogram

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// metrics in exposition format
	Text string `json:"text"`
	// quantiles to estimate
	Quantiles []float64 `json:"quantiles"`
}

var sample = regexp.MustCompile(`(?m)^\w+\{le="(?P<le>[^"]+)"\} (?P<n>\d+)$`)

type bucket struct{ le, count float64 }

func Run(ctx context.Context, in Input) (map[string]float64, error) {
	bs := []bucket{{}}
	for _, m := range sample.FindAllStringSubmatch(in.Text, -1) {
		var b bucket
		var e1, e2 error
		b.le, e1 = strconv.ParseFloat(m[sample.SubexpIndex("le")], 64)
		b.count, e2 = strconv.ParseFloat(m[sample.SubexpIndex("n")], 64)
		if err := cmp.Or(e1, e2); err != nil {
			return nil, err
		}
		bs = append(bs, b)
	}
	out := map[string]float64{}
	for _, q := range in.Quantiles {
		rank := q * bs[len(bs)-1].count
		i, _ := slices.BinarySearchFunc(bs, rank, func(b bucket, t float64) int { return cmp.Compare(b.count, t) })
		lo, hi := bs[i-1], bs[i]
		v := lo.le
		if !math.IsInf(hi.le, 1) {
			v += (hi.le - lo.le) * (rank - lo.count) / (hi.count - lo.count)
		}
		out[fmt.Sprintf("p%g", q*100)] = v
	}
	return out, nil
}
