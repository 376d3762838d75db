// Validates card, ISBN and IBAN check digits.
package check_digits

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// codes to validate
	Codes []string `json:"codes"`
}

var schemes = map[string]func(string) int{}

func init() {
	schemes["luhn"] = func(s string) (sum int) {
		for i := range len(s) {
			d := int(s[len(s)-1-i] - '0')
			if i%2 == 1 {
				d = d*2/10 + d*2%10
			}
			sum += d
		}
		return sum % 10
	}
}

func init() {
	schemes["isbn"] = func(s string) int {
		sum := 0
		for i, c := range s {
			sum += int(c-'0') * [2]int{1, 3}[i%2]
		}
		return sum % 10
	}
	schemes["iban"] = func(s string) int {
		r := 0
		for _, c := range s[4:] + s[:4] {
			if 'A' <= c && c <= 'Z' {
				r = r*100 + int(c-'A'+10)
			} else {
				r = r*10 + int(c-'0')
			}
			r %= 97
		}
		return (r + 96) % 97
	}
}

func Run(ctx context.Context, in Input) (map[string]map[string]int, error) {
	out := map[string]map[string]int{}
	for _, c := range in.Codes {
		out[c] = map[string]int{}
		for name, residue := range schemes {
			out[c][name] = residue(c)
		}
	}
	return out, nil
}
