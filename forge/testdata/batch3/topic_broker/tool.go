// Delivers messages to wildcard subscribers over channels.
package topic_broker

import (
	"context"
	"fmt"
	"path"
	"sync"
)

// Input is the tool's arguments.
type Input struct {
	// subscription patterns
	Subs []string `json:"subs"`
	// topics published in order
	Messages []string `json:"messages"`
}

type message struct {
	seq   int
	topic string
}

type broker struct {
	sync.RWMutex
	subs map[chan message]string
}

func (b *broker) subscribe(pattern string) (<-chan message, func()) {
	b.Lock()
	defer b.Unlock()
	ch := make(chan message, 1)
	b.subs[ch] = pattern
	return ch, sync.OnceFunc(func() { b.Lock(); defer b.Unlock(); delete(b.subs, ch); close(ch) })
}

func (b *broker) publish(m message) {
	b.RLock()
	defer b.RUnlock()
	for ch, p := range b.subs {
		if ok, _ := path.Match(p, m.topic); ok {
			ch <- m
		}
	}
}

func Run(ctx context.Context, in Input) ([][]string, error) {
	b := broker{subs: map[chan message]string{}}
	got := make([][]string, len(in.Subs))

	var wg sync.WaitGroup
	defer wg.Wait()
	for i, p := range in.Subs {
		ch, cancel := b.subscribe(p)
		defer cancel()
		wg.Go(func() {
			for m := range ch {
				got[i] = append(got[i], fmt.Sprint(m))
			}
		})
	}
	for i, t := range in.Messages {
		b.publish(message{i, t})
	}
	return got, nil
}
