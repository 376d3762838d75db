// Allocates subnets from a block, largest first.
package subnet_carve

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math/bits"
	"net/netip"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the address block to divide
	Block netip.Prefix `json:"block"`
	// hosts needed by each subnet
	Hosts map[string]int `json:"hosts"`
}

func toInt(a netip.Addr) uint32 { b := a.As4(); return binary.BigEndian.Uint32(b[:]) }

func toAddr(n uint32) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, n)))
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	names := slices.SortedFunc(maps.Keys(in.Hosts), func(a, b string) int { return cmp.Or(in.Hosts[a]-in.Hosts[b], strings.Compare(a, b)) })
	next := toInt(in.Block.Addr())
	out := map[string]any{}
	for _, name := range slices.Backward(names) {
		width := bits.Len(uint(in.Hosts[name] + 1))
		if width >= 32-in.Block.Bits() || !in.Block.Contains(toAddr(next+1<<width-1)) {
			out[name] = false
			continue
		}
		out[name] = netip.PrefixFrom(toAddr(next), 32-width)
		next += 1 << width
	}
	return out, nil
}
