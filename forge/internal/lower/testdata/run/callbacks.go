package fixture

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync"
)

func catch() { say("caught", recover()) }

func catchAndDefer() {
	defer say("deferred")
	say("caught", recover())
}

type catcher struct{}

func (catcher) Catch()                   { say("method", recover()) }
func (catcher) String() string           { say("String", recover()); return "" }
func (catcher) Read([]byte) (int, error) { say("Read", recover()); return 0, io.EOF }

type embedsOnce struct{ sync.Once }

type embedsReader struct{ io.Reader }

func caseTheLibraryIsDeferred() {
	try(func() { defer sync.OnceFunc(catch)(); panic(1) })
	try(func() { defer new(sync.Once).Do(catch); panic(2) })
	try(func() { do := new(sync.Once).Do; defer do(catchAndDefer); panic(3) })
	try(func() { var o interface{ Do(func()) } = new(embedsOnce); defer o.Do(catch); panic(4) })
	try(func() { defer fmt.Fprint(io.Discard, catcher{}, catcher{}); panic(5) })
	try(func() { defer io.LimitReader(catcher{}, 1).Read(nil); panic(6) })
	try(func() { defer strings.Map(func(r rune) rune { say(recover()); return r }, "ab"); panic(7) })
	try(func() { defer reflect.ValueOf(catch).Call(nil); panic(8) })
	try(func() { defer reflect.ValueOf(catcher{}).MethodByName("Catch").Call(nil); panic(9) })
}

func caseAStandInIsDeferred() {
	try(func() { defer sync.OnceValue(func() any { say(recover()); return nil })(); panic(1) })
	try(func() { defer slices.IndexFunc([]int{1}, func(int) bool { say(recover()); return true }); panic(2) })
}

func caseTheDeferredFunctionCallsTheLibrary() {
	try(func() { defer func() { new(sync.Once).Do(catch) }(); panic(1) })
	try(func() { defer func() { sort.Search(1, func(int) bool { say(recover()); return true }) }(); panic(2) })
	try(func() { defer func() { reflect.ValueOf(catch).Call(nil) }(); panic(3) })
	try(func() { defer func() { new(sync.Once).Do(catch); say(recover()) }(); panic(4) })
}

func caseACallbackHasItsOwnPanic() {
	try(func() { defer new(sync.Once).Do(func() { defer catch(); panic("inner") }); panic("outer") })
	try(func() { defer catch(); defer new(sync.Once).Do(catch); panic(2) })
}

func caseWrappersDoNotCount() {
	try(func() { defer catchAndDefer(); panic(1) })
	try(func() { defer io.NopCloser(catcher{}).Read(nil); panic(2) })
	try(func() { read := io.NopCloser(&catcher{}).Read; defer read(nil); panic(3) })
	try(func() { defer reflect.ValueOf(catcher{}).MethodByName("Catch").Interface().(func())(); panic(4) })
	try(func() { defer catcher.Catch(catcher{}); panic(5) })
	try(func() {
		body := func([]reflect.Value) []reflect.Value { say("made", recover()); return nil }
		defer reflect.MakeFunc(reflect.TypeOf(catch), body).Interface().(func())()
		panic(6)
	})
	try(func() {
		var r io.Reader = catcher{}
		for range 40 {
			r = embedsReader{io.NopCloser(r)}
		}
		defer r.Read(nil)
		panic(7)
	})
}
