// Writes numbers as Roman numerals and English words.
package roman_words

import (
	"context"
	"fmt"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// numbers from 1 to 3999
	Numbers []int `json:"numbers"`
}

var (
	small     = strings.Fields(smallText)
	tens      = [...]string{2: "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
	smallText = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)

type English int

func (n English) String() string {
	join := func(head string, rest English) string {
		if rest == 0 {
			return head
		}
		return fmt.Sprint(head, " ", rest)
	}
	switch {
	case n >= 1e3:
		return join((n/1e3).String()+" thousand", n%1e3)
	case n >= 100:
		return join(small[n/100]+" hundred", n%100)
	case n >= 20:
		return join(tens[n/10], n%10)
	}
	return small[n]
}

type Roman English

func (n Roman) String() (s string) {
	for _, d := range []struct {
		v Roman
		s string
	}{{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"}, {40, "XL"}, {10, "X"}, {9, "IX"}, {5, "V"}, {4, "IV"}, {1, "I"}} {
		for ; n >= d.v; n -= d.v {
			s += d.s
		}
	}
	return
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var out []string
	for _, n := range in.Numbers {
		out = append(out, fmt.Sprintf("%d %[1]v", Roman(n)), fmt.Sprint([]fmt.Stringer{English(n), Roman(n + 1)}))
	}
	return out, nil
}
