package fixture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	htmlt "html/template"
	"image"
	"image/color"
	"image/png"
	"io"
	"iter"
	"log"
	"log/slog"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"sort"
	. "strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"text/template"
	"time"
)

type Opt[T any] struct {
	V  T
	Ok bool
}

func (o Opt[T]) MarshalJSON() ([]byte, error)  { return json.Marshal(o.V) }
func (o *Opt[T]) UnmarshalJSON(b []byte) error { o.Ok = true; return json.Unmarshal(b, &o.V) }
func (o Opt[T]) IsZero() bool                  { return !o.Ok }

type Emb struct {
	Opt[int]
}
type Doc struct {
	A Opt[[]Opt[string]] `json:"a,omitzero"`
	B Opt[int]           `json:",omitzero"`
	R json.RawMessage
	N json.Number
	U *url.URL
	E Emb
}
type Res[T any] struct {
	error
	val T
}
type Adder[T any] interface{ Add(T) T }
type M int

func (m M) Add(o M) M { return m + o }
func Sum[T Adder[T]](xs ...T) (z T) {
	for _, x := range xs {
		f := z.Add
		z = f(x)
		z = T.Add(z, *new(T))
	}
	return
}

type Seq[T any] iter.Seq[T]

func (s Seq[T]) Take(n int) Seq[T] {
	return func(y func(T) bool) {
		i := 0
		for v := range s {
			if i++; i > n || !y(v) {
				return
			}
		}
	}
}

type img struct{}

func (img) ColorModel() color.Model { return color.GrayModel }
func (img) Bounds() image.Rectangle { return image.Rect(0, 0, 2, 2) }
func (img) At(x, y int) color.Color { return color.Gray{uint8(x + y)} }

type rt func(*http.Request) (*http.Response, error)

func (f rt) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type sw struct {
	http.ResponseWriter
	code int
}

func (s *sw) WriteHeader(c int) { s.code = c; s.ResponseWriter.WriteHeader(c) }

type h struct{ slog.Handler }

func (x h) Handle(c context.Context, r slog.Record) error {
	r.Attrs(func(a slog.Attr) bool { say(a); return true })
	return nil
}

type X struct {
	XMLName xml.Name `xml:"x"`
	T       tm       `xml:"t,attr"`
	In      string   `xml:",innerxml"`
}
type tm time.Time

func (t *tm) UnmarshalXMLAttr(a xml.Attr) error {
	v, e := time.Parse("2006", a.Value)
	*t = tm(v)
	return e
}

type ch chan int

func (c ch) String() string { return "ch" }

type arr1 [1]*int

func (a arr1) String() string { return Itoa(*a[0]) }

type empty struct{}

func (empty) Error() string { return "empty" }

type withZero struct {
	p *int
	_ struct{}
}

func (w withZero) String() string { return Itoa(*w.p) }

type zfirst struct {
	_ [0]func()
	p *int
}

func (w zfirst) String() string { return Itoa(*w.p) }

type Big struct{ big.Int }
type F32 struct {
	a float32
	b bool
	c complex64
}

func (f F32) String() string { return fmt.Sprint(f.a, f.b, f.c) }

type A struct{}
type B struct{}

func (A) String() string { return "A" }
func (B) String() string { return "B" }

type AB struct {
	A
	B
}
type Deep struct {
	AB
	*M
}
type 世界 struct{ Ünï, ünï int }
type alias = struct{ A }

const (
	c0 = iota * 1.5
	c1
	c2 M = iota
)

func caseEncodersAndServers() {
	var d Doc
	say(json.Unmarshal([]byte(`{"a":["x"],"R":[1, 2],"N":1.50,"E":4}`), &d))
	b, err := json.MarshalIndent(d, "", "")
	say(string(b), err, d.E.V)
	say(Res[int]{io.EOF, 1}, errors.Is(Res[string]{error: io.EOF}, Res[string]{error: io.EOF}), Sum[M](1, 2))
	say(slices.Collect(iter.Seq[string](Seq[string](strings.SplitSeq("a,b,c", ",")).Take(2))))
	var buf bytes.Buffer
	say(png.Encode(&buf, img{}), buf.Len())
	im, f, err := image.Decode(&buf)
	say(im.At(1, 1), f, err, im.(*image.Gray).Rect.Max.X)
	c := http.Client{Transport: rt(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: 204, Body: http.NoBody}, nil
	})}
	r, err := c.Get("http://example.invalid/")
	say(r.StatusCode, err, r.Body == http.NoBody)
	w := &sw{ResponseWriter: httptest.NewRecorder()}
	http.NotFound(w, nil)
	say(w.code)
	slog.New(h{slog.NewJSONHandler(io.Discard, nil)}).Info("x", "a", M(1), slog.Group("g", "b", A{}))
	var x X
	say(xml.Unmarshal([]byte(`<x t="2020"><a/></x>`), &x), time.Time(x.T).Year(), x.In)
}
func caseOddShapes() {
	n := 7
	for _, v := range []any{ch(nil), arr1{&n}, &arr1{&n}, empty{}, &empty{}, withZero{p: &n}, zfirst{p: &n}, &Big{*big.NewInt(3)}, F32{1, true, 2i}, []F32{{}}, AB{}, Deep{}, 世界{1, 2}, alias{}, &alias{}, c1, c2, struct{ error }{}, map[A]B{{}: {}}, [0]A{}, struct {
		a A
		B B
	}{}, new(sync.Mutex), regexp.MustCompile("a")} {
		say(fmt.Sprintf("%T %+v", v, v))
		t := reflect.TypeOf(v)
		if m, ok := t.MethodByName("String"); ok {
			say(m.Func.Call([]reflect.Value{reflect.ValueOf(v)})[0], t.NumMethod())
		}
	}
	f := func() any { type T int; return T(1) }
	g := func() any { type T int; return T(1) }
	say(f() == g(), f() == f(), reflect.TypeOf(f()) == reflect.TypeOf(g()))
	try(func() { type T int; say(f().(T)) })
	var sb strings.Builder
	template.Must(template.New("").Parse(`{{range .S}}{{.}}{{end}} {{call .F 2}} {{.M.Add 3}} {{range $k, $v := .P}}{{$k}}{{$v}}{{end}} {{.O.IsZero}}`)).Execute(&sb, map[string]any{"S": slices.Values([]A{{}, {}}), "F": M(1).Add, "M": M(2), "P": map[M]B{2: {}, 1: {}}, "O": Opt[A]{}})
	htmlt.Must(htmlt.New("").Parse(`<a href="{{.}}"><script>{{.}}</script>`)).Execute(&sb, struct{ X M }{1})
	tw := tabwriter.NewWriter(&sb, 0, 1, 1, ' ', 0)
	log.New(tw, "", 0).Printf("%v\t%5.1f|%x", A{}, c1, B{})
	tw.Flush()
	say(sb.String())
}
func caseIdentityWithTheLibrary() {
	p := sync.Pool{New: func() any { return new(M) }}
	say(*p.Get().(*M))
	var once sync.Once
	try(func() { once.Do(func() { panic(empty{}) }) })
	cond := sync.NewCond(new(sync.Mutex))
	cond.L.Lock()
	go func() { cond.L.Lock(); cond.Signal(); cond.L.Unlock() }()
	cond.Wait()
	cond.L.Unlock()
	mk := reflect.MakeFunc(reflect.TypeOf(M(0).Add), func(a []reflect.Value) []reflect.Value { return a }).Interface().(func(M) M)
	say(mk(4), reflect.ValueOf(M(2)).Method(0).Interface().(func(M) M)(5))
	st := reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.TypeOf(M(0))}})
	say(reflect.New(st).Elem().Interface(), st == reflect.TypeOf(struct{ A M }{}))
	_, ok := reflect.New(st).Interface().(*struct{ A M })
	say(ok)
	m := map[string][]int{"b": {1}, "a": {2}}
	ks := slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(slices.Compare(m[a], m[b]), strings.Compare(a, b)) })
	sort.Sort(sort.Reverse(sort.StringSlice(ks)))
	say(ks, strings.Map(func(r rune) rune { return r + 1 }, "ab"), (*strings.Builder).Len(new(strings.Builder)), time.Duration.String(5), error.Error(io.EOF))
	pf := fmt.Sprintf
	say(pf("%v %v", 1, A{}), pf("%v", []any{A{}, 2}...), pf("x"))
	var e error
	say(pf("%v %d", e, M(1)), fmt.Sprint(nil, nil), errors.Join(nil, nil) == nil)
	_, ok = any(reflect.TypeOf(1)).(interface {
		Fields() iter.Seq[reflect.StructField]
	})
	say(ok)
	say(reflect.TypeOf(strings.Lines).Out(0) == reflect.TypeOf(strings.Lines("")), fmt.Sprintf("%T", maps.All(m)))
}
