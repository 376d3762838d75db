// Folds tagged JSON events into account balances.
package event_sourcing

import (
	"context"
	"encoding/json"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// events, each with a type field
	Events []json.RawMessage `json:"events"`
}

type ledger map[string]int

type event interface{ apply(ledger) error }

type Deposit struct {
	To     string
	Amount int
}

func (d *Deposit) apply(l ledger) error { l[d.To] += d.Amount; return nil }

type Transfer struct {
	Deposit
	From string
}

func (t *Transfer) apply(l ledger) error {
	if l[t.From] < t.Amount {
		return fmt.Errorf("insufficient funds for %+v", *t)
	}
	l[t.From] -= t.Amount
	return t.Deposit.apply(l)
}

func decode[T any, P interface {
	*T
	event
}](raw []byte) (event, error) {
	p := P(new(T))
	return p, json.Unmarshal(raw, p)
}

var decoders = map[string]func([]byte) (event, error){"deposit": decode[Deposit], "transfer": decode[Transfer]}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	l := ledger{}

	var rejected []string
	for _, raw := range in.Events {
		var head struct{ Type string }
		if err := json.Unmarshal(raw, &head); err != nil {
			return nil, err
		}
		dec, ok := decoders[head.Type]
		if !ok {
			rejected = append(rejected, "unknown "+head.Type)
			continue
		}
		e, err := dec(raw)
		if err == nil {
			err = e.apply(l)
		}
		if err != nil {
			rejected = append(rejected, err.Error())
		}
	}
	return map[string]any{"balances": l, "rejected": rejected}, nil
}
