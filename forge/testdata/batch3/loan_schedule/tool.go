// Produces an amortisation schedule.
package loan_schedule

import (
	"context"
	"math"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// amount borrowed
	Principal float64 `json:"principal"`
	// yearly interest in percent
	APR float64 `json:"apr"`
	// term of the loan
	Months int `json:"months"`
}

type Money int64

func cents(f float64) Money { return Money(math.RoundToEven(f)) }

func (m Money) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(m)/100, 'f', 2, 64), nil
}

type Row struct {
	Month                        int `json:"month"`
	Interest, Principal, Balance Money
}

func Run(ctx context.Context, in Input) ([]Row, error) {
	r := in.APR / 100 / 12
	balance := cents(in.Principal * 1e2)
	pay := cents(float64(balance) * r / (1 - math.Pow(1+r, -float64(in.Months))))
	rows := make([]Row, 0, in.Months)
	for m := 1; m <= in.Months; m++ {
		row := Row{Month: m, Interest: cents(float64(balance) * r)}
		if row.Principal = pay - row.Interest; m == in.Months {
			row.Principal = balance
		}
		balance -= row.Principal
		row.Balance = balance
		rows = append(rows, row)
	}
	return rows, nil
}
