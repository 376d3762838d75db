package interpret

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

// symbolValue returns the value of a symbol. It panics if there is none.
func (p *Program) symbolValue(s lower.Symbol) reflect.Value {
	t := p.types.Type(s.Type)
	reals := make([]reflect.Type, len(s.Real))
	for i, id := range s.Real {
		reals[i] = p.types.Type(id)
	}
	switch s.Kind {
	case lower.TypeSymbol:
		return reflect.Zero(reflect.PointerTo(t))
	case lower.ConstSymbol:
		return parseConstant(s.Value, t)
	case lower.GlobalSymbol:
		variable := reflect.New(t.Elem())
		if value, ok := p.options.Embedded[s.Value]; ok {
			reflect.NewAt(reflect.TypeOf(value), variable.UnsafePointer()).Elem().Set(reflect.ValueOf(value))
		}
		return variable.Convert(t)
	case lower.FuncSymbol:
		return reflect.New(t)
	case lower.LibrarySymbol:
		return synth.Retype(p.library(s.Pkg, s.Value), t)
	case lower.MethodSymbol:
		return synth.Retype(p.method(reals[0], s.Value), t)
	case lower.TabSymbol:
		return reflect.ValueOf(synth.Tab(reals[0], reals[1]))
	}
	helper := p.helper(s, t, reals)
	if s.Type == 0 {
		return reflect.ValueOf(helper)
	}
	return synth.Retype(helper, t)
}

func parseConstant(text string, t reflect.Type) reflect.Value {
	var value any
	var err error
	switch zero := reflect.Zero(t); {
	case text == "":
		return zero
	case zero.CanInt():
		value, err = strconv.ParseInt(text, 10, 64)
	case zero.CanUint():
		value, err = strconv.ParseUint(text, 10, 64)
	case zero.CanFloat():
		value, err = strconv.ParseFloat(text, 64)
	case zero.CanComplex():
		value, err = strconv.ParseComplex(text, 128)
	case t.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(text)
	default:
		value, err = strconv.Unquote(text)
	}
	if err != nil {
		panic(fmt.Errorf("constant %s: %w", text, err))
	}
	return reflect.ValueOf(value).Convert(t)
}

// library returns a function, or a pointer to a variable. Those that start
// goroutines are wrapped, so that a panic in one is reported with its line, like any other.
func (p *Program) library(pkg, name string) any {
	if pkg == stdlib.HostPath && stdlib.Lookup(pkg, name) != nil {
		return p.hostFunction(name)
	}
	switch pkg + "." + name {
	case "database/sql.Open", "database/sql.OpenDB":
		setUpSQLite()
	case "time.AfterFunc":
		return func(d time.Duration, f func()) *time.Timer {
			p.running.Add(1) // never subtracted, as a timer can be reset
			return time.AfterFunc(d, func() { p.runOrExit(f) })
		}
	case "context.AfterFunc":
		return func(ctx context.Context, f func()) func() bool {
			p.running.Add(1)
			return context.AfterFunc(ctx, func() { p.runOrExit(f) })
		}
	}
	symbol := stdlib.Lookup(pkg, name)
	if symbol == nil {
		panic(fmt.Sprintf("%s.%s is not in this binary", pkg, name))
	}
	return symbol
}

// method returns a compiled method as a function that takes its receiver first.
func (p *Program) method(recv reflect.Type, name string) any {
	if recv == reflect.TypeFor[*sync.WaitGroup]() && name == "Go" {
		return func(wg *sync.WaitGroup, f func()) {
			p.running.Add(1)
			wg.Go(func() {
				defer p.running.Add(-1)
				p.runOrExit(f)
			})
		}
	}
	m, ok := recv.MethodByName(name)
	if !ok {
		panic(fmt.Sprintf("method %s of %s is not in this binary", name, recv))
	}
	return m.Func.Interface()
}
