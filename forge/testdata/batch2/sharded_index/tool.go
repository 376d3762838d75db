// Builds an inverted index concurrently in locked shards.
package sharded_index

import (
	"context"
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Input is the tool's arguments.
type Input struct {
	// documents to index
	Docs []string `json:"docs"`
}

type shard struct {
	sync.Mutex
	postings map[string][]int
}

type index struct {
	shards [4]shard
	adds   atomic.Int32
}

func (x *index) add(word string, doc int) {
	h := fnv.New32a()
	io.WriteString(h, word)
	s := &x.shards[h.Sum32()%uint32(len(x.shards))]
	s.Lock()
	defer s.Unlock()
	if s.postings == nil {
		s.postings = map[string][]int{}
	}
	if i, found := slices.BinarySearch(s.postings[word], doc); !found {
		s.postings[word] = slices.Insert(s.postings[word], i, doc)
		x.adds.Add(1)
	}
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var x index

	var wg sync.WaitGroup
	for id, d := range in.Docs {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for _, w := range strings.Fields(d) {
				x.add(w, id)
			}
		}()
	}
	wg.Wait()
	all := map[string][]int{}
	for i := range x.shards {
		maps.Copy(all, x.shards[i].postings)
	}
	return map[string]any{"index": all, "postings": x.adds.Load()}, nil
}
