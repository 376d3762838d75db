package fixture

import (
	"bufio"
	"container/list"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing/fstest"
	"time"
)

// These cases lean on the library rather than on one pass.

type key struct{}
type cause struct{ context.Context }
type steady uint64
type files struct{ fs.FS }
type payload struct{ data []int }
type day struct{ time.Time }

func (c cause) Err() error        { return io.EOF }
func (s *steady) Uint64() uint64  { *s += 1 << 61; return uint64(*s) }
func (p *payload) String() string { return fmt.Sprint(p.data[len(p.data)-1]) }

func (d day) MarshalJSON() ([]byte, error) { return json.Marshal(d.Format(time.DateOnly)) }

func caseContexts() {
	ctx, cancel := context.WithCancel(context.WithValue(cause{context.Background()}, key{}, "v"))
	cancel()
	<-ctx.Done()
	say(ctx.Value(key{}), ctx.Value(struct{}{}), ctx.Err(), cause{}.Err())
}

func caseOwnTypesInTheLibrary() {
	say(rand.New(new(steady)).IntN(100), rand.New(rand.NewPCG(1, 2)).Perm(4))
	say(fs.WalkDir(files{fstest.MapFS{"a/b": {Data: []byte("x")}}}, ".", func(path string, d fs.DirEntry, err error) error {
		say(path, d.IsDir())
		return err
	}))
	data, err := json.Marshal(map[string]any{"d": &day{time.Unix(0, 0).UTC()}, "n": big.NewInt(7)})
	say(string(data), err)
	l := list.New()
	l.PushBack(key{})
	say(l.Front().Value.(key), l.Front().Next() == nil)
	rw := bufio.NewReadWriter(bufio.NewReader(strings.NewReader("a b")), nil)
	say(rw.ReadString(' '))
	_, err = os.Open("")
	say(errors.Is(err, syscall.ENOENT), err.(*fs.PathError).Op, os.O_CREATE == syscall.O_CREAT, runtime.GOOS)
}

func caseCollectorUnderLoad() {
	var wg sync.WaitGroup
	var kept sync.Map
	var total atomic.Int64
	for worker := range 4 {
		wg.Go(func() {
			index := map[any]fmt.Stringer{}
			for i := range 200 {
				func() {
					defer func() { total.Add(int64(recover().(int))) }()
					index[[2]any{i % 50, worker}] = &payload{append(make([]int, i), i)}
					if i%50 == 0 {
						runtime.GC()
					}
					panic(i)
				}()
			}
			kept.Store(worker, index)
		})
	}
	wg.Wait()
	index, _ := kept.Load(3)
	say(total.Load(), index.(map[any]fmt.Stringer)[[2]any{9, 3}])
}
