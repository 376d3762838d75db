// Computes Halstead metrics from Go tokens.
package go_token_metrics

import (
	"context"
	"go/scanner"
	"go/token"
	"math"
)

// Input is the tool's arguments.
type Input struct {
	// Go source text
	Source string `json:"source"`
}

type Metrics struct {
	Operators, Operands map[string]int
	Comments            int
	Volume              float64
}

func Run(ctx context.Context, in Input) (Metrics, error) {
	m := Metrics{Operators: map[string]int{}, Operands: map[string]int{}}

	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("x.go", -1, len(in.Source)), []byte(in.Source), nil, scanner.ScanComments)
	length := 0
scan:
	for {
		switch _, tok, lit := s.Scan(); {
		case tok == token.EOF:
			break scan
		case tok == token.COMMENT:
			m.Comments++
			continue
		case tok.IsLiteral():
			m.Operands[lit]++
		default:
			m.Operators[tok.String()]++
		}
		length++
	}
	m.Volume = math.Floor(float64(length) * math.Log2(float64(len(m.Operators)+len(m.Operands))))
	return m, nil
}
