// Ranks documents against a query by TF-IDF.
package tfidf_search

import (
	"context"
	"fmt"
	"iter"
	"math"
	"sort"
	"strings"
	"unicode"
)

// Input is the tool's arguments.
type Input struct {
	// documents to search
	Docs []string `json:"docs"`
	// search words
	Query string `json:"query"`
}

type Counter[T comparable] map[T]int

func Count[T comparable](seq iter.Seq[T]) Counter[T] {
	c := Counter[T]{}
	for v := range seq {
		c[v]++
	}
	return c
}

func (c Counter[_]) Total() (n int) {
	for _, v := range c {
		n += v
	}
	return
}

func words(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
}

func Run(ctx context.Context, in Input) ([]string, error) {
	df := Counter[string]{}

	var tfs []Counter[string]
	for _, d := range in.Docs {
		tf := Count(words(d))
		tfs = append(tfs, tf)
		for w := range tf {
			df[w]++
		}
	}

	var out []string
	for i, tf := range tfs {
		var score float64
		for w := range words(in.Query) {
			if n := tf[w]; n > 0 {
				score += float64(n) / float64(tf.Total()) * math.Log(float64(len(tfs))/float64(df[w]))
			}
		}
		out = append(out, fmt.Sprintf("%.4f doc%d", score, i))
	}
	sort.Sort(sort.Reverse(sort.StringSlice(out)))
	return out, nil
}
