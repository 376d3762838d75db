// Package guest is the worker's end of the protocol between the agent and a
// plugin. Both engines run it: native builds compile this very file, so it
// imports only the standard library.
//
// Messages are lines of JSON on descriptors 3 and 4, which leaves the standard
// streams to the plugin. The agent trusts nothing that a worker sends.
package guest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"
)

// Request goes to the worker: a call, or with an ID, the reply to an inner call.
type Request struct {
	// File, Source and Embeds come with the first call of an interpreter.
	File, Source string  `json:",omitempty"`
	Embeds       []Embed `json:",omitempty"`
	// Entry is the function to call. With none, the plugin is only loaded.
	Entry, Input, Dir string        `json:",omitempty"`
	Timeout           time.Duration `json:",omitempty"`
	// Memory is the limit, and IdleMemory the most to hold between calls.
	Memory, IdleMemory int64 `json:",omitempty"`
	// InnerCalls is how many inner calls the agent serves at once.
	InnerCalls int `json:",omitempty"`

	ID      int    `json:",omitempty"`
	Content string `json:",omitempty"`
	IsError bool   `json:",omitempty"`
}

// Embed is a variable below a //go:embed line, with its type and its files.
type Embed struct {
	Name, Kind string
	Files      map[string][]byte
}

// Response comes from the worker: a call's outcome, or with an ID, an inner call.
type Response struct {
	Result json.RawMessage `json:",omitempty"`
	// Stage is set for a failure, which has a Result only past the time limit.
	Stage, Error string `json:",omitempty"`
	// Dirty says that the worker must not serve another call.
	Dirty bool `json:",omitempty"`

	ID        int             `json:",omitempty"`
	Tool      string          `json:",omitempty"`
	Arguments json.RawMessage `json:",omitempty"`
}

// Conn is the connection to the agent.
type Conn struct {
	calls chan Request

	// slots holds a token for each inner call that has no reply yet.
	slots chan struct{}

	// sending is held across a write, which may wait for the agent. Reading
	// must never need it, or each side could wait for the other to read.
	sending sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan Request
}

// Connect opens the protocol. The process exits when the agent hangs up.
func Connect() *Conn {
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	c := &Conn{calls: make(chan Request), out: json.NewEncoder(os.NewFile(4, "responses")), waiting: map[int]chan Request{}}
	c.out.SetEscapeHTML(false)
	go c.read(json.NewDecoder(os.NewFile(3, "requests")))
	return c
}

func (c *Conn) read(in *json.Decoder) {
	for {
		var req Request
		if in.Decode(&req) != nil {
			os.Exit(0)
		}
		if req.ID == 0 {
			if c.slots == nil {
				c.slots = make(chan struct{}, req.InnerCalls)
			}
			c.calls <- req
			continue
		}
		c.mu.Lock()
		if reply := c.waiting[req.ID]; reply != nil {
			reply <- req
			delete(c.waiting, req.ID)
			<-c.slots
		}
		c.mu.Unlock()
	}
}

// Serve answers calls for ever.
func (c *Conn) Serve(answer func(context.Context, Request) Response) {
	// A panic ends the process before this fires; runtime.Goexit would only hang it.
	defer func() { time.AfterFunc(5*time.Second, func() { die("the plugin called runtime.Goexit") }) }()
	for req := range c.calls {
		debug.SetMemoryLimit(req.Memory / 10 * 8)
		// Growing a stack copies it, so endless recursion is named before memory runs out.
		debug.SetMaxStack(int(req.Memory / 4))
		goroutines := runtime.NumGoroutine()
		// If the plugin may not enter the folder, it can reach no path in it either.
		_ = os.Chdir(req.Dir)
		ctx, cancel := context.WithTimeout(context.Background(), req.Timeout)
		watchMemory(ctx, req.Memory)
		stop := context.AfterFunc(ctx, killChildren)
		res := answer(ctx, req)
		stop()
		cancel()
		res.Dirty = req.IdleMemory == 0 || isDirty(goroutines, req.IdleMemory)
		if err := c.send(res); err != nil {
			die("cannot send the result: " + err.Error())
		}
	}
}

func (c *Conn) send(res Response) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.out.Encode(res)
}

// killChildren kills the programs that the plugin started, so that a plugin which was
// collecting their output can still return it. It does so only as the first process of
// a PID namespace, where every other process is its own.
func killChildren() {
	if os.Getpid() == 1 {
		_ = syscall.Kill(-1, syscall.SIGKILL) // there may be none
	}
}

// isDirty reports whether the call left goroutines running, a standard stream closed,
// or too much memory in use.
func isDirty(goroutines int, idleMemory int64) bool {
	// Goroutines that have done their work may need a moment to exit.
	for i := 0; i < 20 && runtime.NumGoroutine() > goroutines; i++ {
		time.Sleep(20 * time.Microsecond)
	}
	_, outErr := os.Stdout.Write(nil)
	_, errErr := os.Stderr.Write(nil)
	return runtime.NumGoroutine() > goroutines || outErr != nil || errErr != nil || memoryHeld() > idleMemory
}

// watchMemory enforces the memory limit on systems where the kernel does not.
func watchMemory(ctx context.Context, limit int64) {
	time.AfterFunc(100*time.Millisecond, func() {
		if ctx.Err() != nil {
			return
		}
		if memoryHeld() > limit {
			die("out of memory")
		}
		watchMemory(ctx, limit)
	})
}

func memoryHeld() int64 {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	return int64(memory[0].Value.Uint64() - memory[1].Value.Uint64())
}

// die ends the process as the runtime would.
func die(why string) {
	fmt.Fprintln(os.Stderr, "fatal error:", why)
	os.Exit(2)
}

// Call serves host.Call.
func (c *Conn) Call(ctx context.Context, name string, args json.RawMessage) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// Calls queue here and not in the pipe, where they would hold up the plugin's answer.
	select {
	case c.slots <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	reply := make(chan Request, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = reply
	c.mu.Unlock()
	if err := c.send(Response{ID: id, Tool: name, Arguments: args}); err != nil {
		return "", err
	}
	select {
	case r := <-reply:
		if r.IsError {
			return "", errors.New(r.Content)
		}
		return r.Content, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Partial encodes what an entry point returned beside its error, if it was cut
// short by the time limit and returned anything.
func Partial(ctx context.Context, out any) json.RawMessage {
	if ctx.Err() == nil || out == nil || reflect.ValueOf(out).IsZero() {
		return nil
	}
	result, _ := json.Marshal(out) // the error of the limit says enough
	return result
}

// Native adapts a compiled entry point. It recovers no panic: the agent reads
// the place from the trace, as it must for a panic in a goroutine.
func Native[In, Out any](entry func(context.Context, In) (Out, error)) func(context.Context, Request) Response {
	return func(ctx context.Context, req Request) Response {
		var in In
		if err := json.Unmarshal([]byte(req.Input), &in); err != nil {
			return Response{Stage: "input", Error: err.Error()}
		}
		out, err := entry(ctx, in)
		if err != nil {
			return Response{Stage: "run", Error: err.Error(), Result: Partial(ctx, out)}
		}
		result, err := json.Marshal(out)
		if err != nil {
			return Response{Stage: "run", Error: "encoding the result: " + err.Error()}
		}
		return Response{Result: result}
	}
}
