// Merges configuration layers using optional values.
package config_layers

import (
	"context"
	"encoding/json"
)

// Input is the tool's arguments.
type Input struct {
	// layers, later ones winning
	Layers []Config `json:"layers"`
}

type Opt[T any] struct {
	v   T
	set bool
}

func (o Opt[T]) IsZero() bool { return !o.set }

func (o Opt[T]) MarshalJSON() ([]byte, error) { return json.Marshal(o.v) }

func (o *Opt[T]) UnmarshalJSON(b []byte) error {
	o.set = string(b) != "null"
	return json.Unmarshal(b, &o.v)
}

func (o *Opt[T]) Merge(n Opt[T]) {
	if n.set {
		*o = n
	}
}

type Config struct {
	Host  Opt[string]   `json:"host,omitzero"`
	Port  Opt[int]      `json:"port,omitzero"`
	Debug Opt[bool]     `json:"debug,omitzero"`
	Tags  Opt[[]string] `json:"tags,omitzero"`
}

func Run(ctx context.Context, in Input) ([]Config, error) {

	var cur Config

	var history []Config
	for _, l := range in.Layers {
		cur.Host.Merge(l.Host)
		cur.Port.Merge(l.Port)
		cur.Debug.Merge(l.Debug)
		cur.Tags.Merge(l.Tags)
		history = append(history, cur)
	}
	return history, nil
}
