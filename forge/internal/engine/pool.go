package engine

import (
	"slices"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/worker"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
)

// poolKey says which calls a worker may serve. A spare worker has no version yet.
type poolKey struct {
	version string
	policy  sandbox.Policy
}

// workerVersion is the version in a poolKey. It includes the file's name, which a worker puts in its errors.
func workerVersion(v *plugin.Version) string { return v.ID + v.File }

type idleWorker struct {
	key poolKey
	*worker.Worker
}

// pool holds the idle interpreters, the longest idle first.
type pool struct {
	mu     sync.Mutex
	idle   []idleWorker
	closed bool
}

func (p *pool) has(key poolKey) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.idle, func(w idleWorker) bool { return w.key == key })
}

// take returns nil if no worker is ready.
func (p *pool) take(key poolKey) *worker.Worker {
	for {
		w := p.remove(func(k poolKey) bool { return k == key })
		if w == nil || w.Ready() {
			return w
		}
		w.Close()
	}
}

func (p *pool) remove(match func(poolKey) bool) *worker.Worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, w := range p.idle {
		if match(w.key) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return w.Worker
		}
	}
	return nil
}

// put keeps a worker that is still alive, and ends the longest idle one if the pool is full.
func (p *pool) put(key poolKey, w *worker.Worker) {
	p.mu.Lock()
	if !p.closed && w.Alive() {
		if p.idle, w = append(p.idle, idleWorker{key, w}), nil; len(p.idle) > limits.PluginWorkers {
			w, p.idle = p.idle[0].Worker, p.idle[1:]
		}
	}
	p.mu.Unlock()
	if w != nil {
		w.Close()
	}
}

func (p *pool) drop(match func(poolKey) bool) {
	for w := p.remove(match); w != nil; w = p.remove(match) {
		w.Close()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.drop(func(poolKey) bool { return true })
}
