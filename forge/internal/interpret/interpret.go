// Package interpret runs lowered plugins under Yaegi.
package interpret

import (
	"context"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"strconv"

	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/stdlib/host"
)

// Options connects a program to the agent.
type Options struct {
	// Call serves host.Call.
	Call func(ctx context.Context, name string, args json.RawMessage) (string, error)
}

// InputError reports input that does not decode into the entry point's type.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// PanicError reports a panic that the plugin did not recover.
type PanicError struct{ Where, Value string }

func (e *PanicError) Error() string { return e.Where + ": panic: " + e.Value }

// A Program is a compiled plugin, good for one call.
type Program struct {
	file string
	in   *interp.Interpreter
	code *interp.Program
}

// Load compiles u in a fresh interpreter. None of the plugin's code runs.
func Load(u *lower.Unit, o Options) (*Program, error) {
	file, err := parser.ParseFile(token.NewFileSet(), u.File, u.Source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	symbols := interp.Exports{"mentask/host/host": {
		"Event":   reflect.ValueOf((*host.Event)(nil)),
		"Verdict": reflect.ValueOf((*host.Verdict)(nil)),
		"Call": reflect.ValueOf(func(ctx context.Context, name string, args any) (string, error) {
			data, err := json.Marshal(args)
			if err != nil {
				return "", err
			}
			return o.Call(ctx, name, data)
		}),
	}}
	for _, spec := range file.Imports {
		p, _ := strconv.Unquote(spec.Path.Value)
		if key := p + "/" + path.Base(p); stdlib.Symbols[key] != nil {
			symbols[key] = stdlib.Symbols[key]
		}
	}
	in := interp.New(interp.Options{Unrestricted: true})
	if err := in.Use(symbols); err != nil {
		return nil, err
	}
	code, err := in.Compile(u.Source)
	return &Program{u.File, in, code}, err
}

// Call initialises the package and calls an entry point.
func (p *Program) Call(ctx context.Context, entry string, input json.RawMessage) (out json.RawMessage, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &PanicError{p.file, fmt.Sprint(r)}
		}
	}()
	if _, err := p.in.Execute(p.code); err != nil {
		return nil, err
	}
	fn, err := p.in.Eval(p.code.PackageName() + "." + entry)
	if err != nil {
		return nil, err
	}
	arg := reflect.New(fn.Type().In(1))
	if err := json.Unmarshal(input, arg.Interface()); err != nil {
		return nil, &InputError{err}
	}
	results := fn.Call([]reflect.Value{reflect.ValueOf(ctx), arg.Elem()})
	if err, _ := results[1].Interface().(error); err != nil {
		return nil, err
	}
	return json.Marshal(results[0].Interface())
}
