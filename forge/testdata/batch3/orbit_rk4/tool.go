// Integrates a planar orbit with Runge-Kutta steps.
package orbit_rk4

import (
	"context"
	"fmt"
	"math"
)

// Input is the tool's arguments.
type Input struct {
	// starting speed
	Speed float64 `json:"speed"`
	// time step
	Dt float64 `json:"dt"`
	// steps to take
	Steps int `json:"steps"`
}

type State [4]float64

func axpy[V ~[4]E, E ~float32 | ~float64](x V, a E, y V) V {
	for i := range len(x) {
		x[i] += a * y[i]
	}
	return x
}

func gravity(s State) State {
	r3 := math.Pow(math.Hypot(s[0], s[1]), 3)
	return State{s[2], s[3], -s[0] / r3, -s[1] / r3}
}

func rk4(f func(State) State, s State, h float64) State {
	k1 := f(s)
	k2 := f(axpy(s, h/2, k1))
	k3 := f(axpy(s, h/2, k2))
	k4 := f(axpy(s, h, k3))
	return axpy(s, h/6, axpy(axpy(k1, 2, axpy(k2, 1, k3)), 1, k4))
}

func Run(ctx context.Context, in Input) ([]string, error) {
	s := State{0: 1, 3: in.Speed}

	var out []string
	for i := range in.Steps {
		if s = rk4(gravity, s, in.Dt); i%15 == 14 {
			out = append(out, fmt.Sprintf("%+.4f", s))
		}
	}
	return out, nil
}
