// Geohashes waypoints and measures the legs between them.
package geohash_route

import (
	"context"
	"math"
)

// Input is the tool's arguments.
type Input struct {
	// waypoints in order
	Stops []Point `json:"stops"`
}

type Degrees float64

func (d Degrees) rad() float64 { return float64(d * (math.Pi / 180)) }

type Point struct{ Lat, Lon Degrees }

func (p Point) hash(n int) string {
	axes := [...]struct{ v, lo, hi Degrees }{{p.Lon, -180, 180}, {p.Lat, -90, 90}}
	digits := make([]byte, n)
	for i := range 5 * n {
		a := &axes[i%2]
		digits[i/5] <<= 1
		if mid := (a.lo + a.hi) / 2; a.v >= mid {
			digits[i/5]++
			a.lo = mid
		} else {
			a.hi = mid
		}
	}
	for i, d := range digits {
		digits[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[d]
	}
	return string(digits)
}

func km(a, b Point) int {
	hav := func(d Degrees) float64 { return (1 - math.Cos(d.rad())) / 2 }
	return int(2 * 6371 * math.Asin(math.Sqrt(hav(b.Lat-a.Lat)+math.Cos(a.Lat.rad())*math.Cos(b.Lat.rad())*hav(b.Lon-a.Lon))))
}

func Run(ctx context.Context, in Input) (map[string]int, error) {
	out := map[string]int{}
	for i, p := range in.Stops {
		out[p.hash(7)] = km(p, in.Stops[(i+1)%len(in.Stops)])
	}
	return out, nil
}
