// Embeds assorted library types that have hidden methods.
package embed_many_library

import (
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type Input struct{ N int }

type Big struct{ *big.Int }
type Addr struct{ netip.Addr }
type Dur struct {
	time.Duration
	sync.Once
}
type Cnt struct {
	atomic.Int32
	strings.Builder
}
type U struct {
	url.URL
	http.Header
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	n := Big{big.NewInt(255)}
	n.Lsh(n.Int, 64)
	j, _ := json.Marshal([]any{n, Addr{netip.MustParseAddr("::1")}})
	d, c := &Dur{Duration: 90e9}, &Cnt{}
	for range 2 {
		d.Do(func() { c.Add(2); fmt.Fprintf(c, "%x", n) })
	}
	u := &U{url.URL{Scheme: "a", Host: "b"}, http.Header{}}
	u.Set("k", "v")
	p(string(j), d, d.Minutes(), c, c.Load(), u, u.Header)
	return out, nil
}
