// Shows which keys move when a node leaves a consistent hash ring.
package hash_ring

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// ring members; the first one leaves
	Nodes []string `json:"nodes"`
	// keys to place
	Keys []string `json:"keys"`
}

type point struct {
	at   uint32
	node string
}

type Ring []point

func digest(s string) uint32 {
	sum := sha256.Sum256([]byte(s))
	return binary.LittleEndian.Uint32(sum[:4])
}

func (r Ring) Owner(key string) string {
	h := digest(key)
	i := sort.Search(len(r), func(i int) bool { return r[i].at >= h })
	return r[i%len(r)].node
}

func Run(ctx context.Context, in Input) (map[string][2]string, error) {

	var r Ring
	for _, n := range in.Nodes {
		for v := range 8 {
			r = append(r, point{digest(n + "#" + strconv.Itoa(v)), n})
		}
	}
	sort.Slice(r, func(i, j int) bool { return r[i].at < r[j].at })
	after := slices.DeleteFunc(slices.Clone(r), func(p point) bool { return p.node == in.Nodes[0] })
	out := map[string][2]string{}
	for _, k := range in.Keys {
		out[k] = [...]string{r.Owner(k), after.Owner(k)}
	}
	return out, nil
}
