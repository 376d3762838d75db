// Package interpret runs lowered plugins under Yaegi, and supplies the symbols
// and helpers that lowered code is written in terms of.
//
// It runs a plugin in the calling process, unconfined, and cannot stop one:
// call it only in a worker.
package interpret

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"sync"
	"sync/atomic"
	"testing/fstest"

	"github.com/traefik/yaegi/interp"

	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

// Options connects a program to the agent.
type Options struct {
	// Call serves host.Call.
	Call func(ctx context.Context, name string, args json.RawMessage) (string, error)
	// Embedded holds the values of the variables below a //go:embed line, by name.
	Embedded map[string]any
}

// InputError reports input that does not decode into the entry point's type.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// PanicError reports a panic that the plugin did not recover.
type PanicError struct {
	Where string // file:line:column
	Value string
}

func (e *PanicError) Error() string { return e.Where + ": panic: " + e.Value }

// A Program is a compiled plugin, good for one call.
type Program struct {
	unit    *lower.Unit
	options Options
	types   *synth.Set
	symbols map[string]reflect.Value
	panics  panics
	handles sync.Map // of package unique
	called  atomic.Bool
	running atomic.Int64 // goroutines and timers that may yet run the plugin's code
}

// Load compiles u in a fresh interpreter. None of the plugin's code runs. Any
// error is a *lower.Unsupported: the plugin is valid, and can be built natively.
func Load(u *lower.Unit, o Options) (*Program, error) {
	types, err := takeTypes(u)
	if err != nil {
		return nil, refusal(u, err)
	}
	p := &Program{unit: u, options: o, types: types, symbols: make(map[string]reflect.Value, len(u.Symbols))}
	p.panics.program = p
	if err := p.compile(); err != nil {
		types.Release()
		return nil, refusal(u, err)
	}
	return p, nil
}

// reinstall builds mentask with the newest Go that the interpreter is tested under.
const reinstall = "GOTOOLCHAIN=go1.27.3 go install ./cmd/mentask"

func refusal(u *lower.Unit, cause error) error {
	e := &lower.Unsupported{
		Pos:     token.Position{Filename: u.File, Line: 1, Column: 1},
		What:    fmt.Sprintf("the interpreter could not load this plugin (%v)", cause),
		Instead: "install Go so that the plugin is built natively",
	}
	if _, ok := errors.AsType[*synth.LayoutError](cause); ok {
		e.What, e.Instead = cause.Error(), "to mend it, run `"+reinstall+"` in mentask's source folder"
	}
	return e
}

func (p *Program) compile() (err error) {
	// Yaegi and package reflect both panic at what they do not expect.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	for _, s := range p.unit.Symbols {
		p.symbols[s.Name] = p.symbolValue(s)
	}
	files := fstest.MapFS{}
	for i, src := range p.unit.Sources {
		files[fmt.Sprintf("%s/%07d.go", lower.Package, i)] = &fstest.MapFile{Data: []byte(src)}
	}
	in := interp.New(interp.Options{Stderr: &p.panics, SourcecodeFilesystem: files})
	hooks := map[string]reflect.Value{"convert": reflect.ValueOf(p.conversions())}
	if err := in.Use(interp.Exports{lower.SymbolsPath + "/" + lower.SymbolsPath: p.symbols, hooksPath: hooks}); err != nil {
		return err
	}
	const path = "./" + lower.Package
	if _, err := in.EvalPath(path); err != nil {
		return err
	}
	funcs := in.Symbols(path)[path]
	for _, s := range p.unit.Symbols {
		if s.Kind == lower.FuncSymbol {
			p.symbols[s.Name].Elem().Set(funcs[s.Value])
		}
	}
	p.types.Bind(p.function)
	return nil
}

// function returns the function that a symbol is, or points to.
func (p *Program) function(symbol string) reflect.Value { return reflect.Indirect(p.symbols[symbol]) }

// Call initialises the package, decodes input, calls an entry point and encodes
// its result. An error of the plugin's own keeps only its text.
func (p *Program) Call(ctx context.Context, entry string, input json.RawMessage) (json.RawMessage, error) {
	e, ok := p.unit.Entries[entry]
	if !ok {
		return nil, fmt.Errorf("%s has no func %s(context.Context, In) (Out, error)", p.unit.File, entry)
	}
	if p.called.Swap(true) {
		return nil, errors.New("a loaded plugin can be called only once")
	}
	var output json.RawMessage
	err := fmt.Errorf("%s: %s ended by runtime.Goexit, with no result", p.unit.File, entry)
	done := make(chan struct{})
	go func() { // so that Goexit does not end the caller's goroutine
		defer close(done)
		defer func() {
			if r := recover(); r != nil {
				err = p.panics.report(r)
			}
		}()
		output, err = p.call(ctx, e, input)
	}()
	<-done
	if p.running.Load() == 0 {
		returnTypes(p.unit, p.types)
	}
	return output, err
}

func (p *Program) call(ctx context.Context, e lower.Entry, input json.RawMessage) (json.RawMessage, error) {
	p.function(p.unit.Init).Call(nil)
	fn := synth.Retype(p.function(e.Func).Interface(), p.types.Type(e.Type))
	args := []reflect.Value{reflect.ValueOf(&ctx).Elem()}
	if fn.Type().NumIn() > 1 { // Context takes no input
		arg := reflect.New(fn.Type().In(1))
		if err := json.Unmarshal(input, arg.Interface()); err != nil {
			return nil, &InputError{detach(err)}
		}
		args = append(args, arg.Elem())
	}
	results := fn.Call(args)
	if err, failed := results[1].Interface().(error); failed {
		return guest.Partial(ctx, results[0].Interface()), detach(err)
	}
	output, err := json.Marshal(results[0].Interface())
	if err != nil {
		return nil, fmt.Errorf("encoding the result: %w", detach(err))
	}
	return output, nil
}

// detach copies an error's text, since the methods of a plugin's own error stop
// working when the call ends. It keeps the errors of package json, which hold only
// types, and which callers can word better.
func detach(err error) error {
	switch err.(type) { //nolint:errorlint // an error that wraps one may be the plugin's
	case *json.SyntaxError, *json.UnmarshalTypeError:
		return err
	}
	return errors.New(err.Error())
}
