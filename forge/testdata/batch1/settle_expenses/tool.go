// Works out who owes whom after shared expenses.
package settle_expenses

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
)

// Input is the tool's arguments.
type Input struct {
	// amount paid by each person
	Paid map[string]Cents `json:"paid"`
}

type Cents int64

func (c Cents) String() string { return fmt.Sprintf("$%d.%02d", c/100, c%100) }

type balance struct {
	name string
	net  Cents
}

type byNet []balance

func (b byNet) Len() int { return len(b) }

func (b byNet) Less(i, j int) bool { return b[i].net < b[j].net }

func (b byNet) Swap(i, j int) { b[i], b[j] = b[j], b[i] }

func Run(ctx context.Context, in Input) ([]string, error) {

	var total Cents
	for c := range maps.Values(in.Paid) {
		total += c
	}

	var bs []balance
	for _, n := range slices.Sorted(maps.Keys(in.Paid)) {
		bs = append(bs, balance{n, in.Paid[n] - total/Cents(len(in.Paid))})
	}
	sort.Stable(byNet(bs))

	var out []string
	for i, j := 0, len(bs)-1; i < j; {
		amt := min(-bs[i].net, bs[j].net)
		out = append(out, fmt.Sprintf("%s pays %s %v", bs[i].name, bs[j].name, amt))
		bs[i].net += amt
		bs[j].net -= amt
		if bs[i].net == 0 {
			i++
		}
		if bs[j].net == 0 {
			j--
		}
	}
	return out, nil
}
