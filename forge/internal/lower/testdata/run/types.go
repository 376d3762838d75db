package fixture

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"text/template"
	"time"
)

type level int

func (l level) String() string                { return [...]string{"low", "high"}[l] }
func (l level) MarshalText() ([]byte, error)  { return []byte(l.String()), nil }
func (l *level) UnmarshalText(b []byte) error { *l = level(len(b) - 3); return nil }
func (l *level) Set(s string) error           { return l.UnmarshalText([]byte(s)) }
func (l level) LogValue() slog.Value          { return slog.IntValue(int(l) * 10) }

type base struct {
	ID     int `json:"id,string" xml:"id,attr"`
	hidden level
}

type record struct {
	base
	*Extra  `json:",omitempty"`
	Level   level          `json:"level"`
	ByLevel map[level]bool `json:"by,omitempty" xml:"-"`
	When    time.Time      `json:"when,omitzero" xml:"-"`
	Any     any            `json:"any" xml:"-"`
	Next    *record        `json:"next,omitempty"`
}

type Extra struct{ Note string }

func (r record) Twice(n int) int         { return r.ID * n }
func (r *record) Title() (string, error) { return "title", nil }

type box[K comparable, V any] struct{ m map[K]V }
type hex uint16

func (h hex) Format(f fmt.State, verb rune) { fmt.Fprintf(f, "<%c %x>", verb, uint16(h)) }
func (Extra) GoString() string              { return "extra!" }

type broken struct{}

func (broken) String() string { panic("no") }

func caseFormatting() {
	type local struct {
		a [2]level
		E Extra
		f func(int, ...string) (a, b error)
		c <-chan struct{ x, Y byte }
		i interface{ M(rune) }
	}
	for _, v := range []any{
		record{base: base{1, 1}, Level: 1}, &base{}, local{}, []level{0, 1}, map[level]*int{1: nil, 0: nil}, hex(255), broken{},
		box[string, []level]{}, struct {
			base
			A int `k:"v"`
		}{}, (*level)(nil), level(5),
	} {
		say(fmt.Sprintf("%T|%[1]v|%+[1]v|%#[1]v|%[1]d|%[1]s", v))
	}
	say(fmt.Sprintf("%T %T %T", local{}.f, local{}.c, new(local{}.i)))
	var l level
	var n hex
	say(fmt.Sscan("1 22", &l, &n))
	say(l, n)
}

func caseEncoding() {
	var r record
	say(json.Unmarshal([]byte(`{"id":"4","Note":"n","level":"high","by":{"low":true},"any":[1,{"a":null}],"next":{"id":"5"}}`), &r))
	data, err := json.Marshal(r)
	say(string(data), err)
	data, err = xml.Marshal(r)
	say(string(data), err)
	say(json.Unmarshal([]byte(`{"next":{"Note":1}}`), &r))
	_, err = json.Marshal(struct{ F func(level) }{})
	say(err)
	type header struct {
		Magic [2]byte
		_     uint8
		Size  hex
	}
	var buf bytes.Buffer
	var h header
	say(binary.Write(&buf, binary.BigEndian, header{Magic: [2]byte{1, 2}, Size: 3}), binary.Read(&buf, binary.LittleEndian, &h), h)
	say(binary.NativeEndian.Uint16([]byte{1, 1}))
	var extras []Extra
	say(gob.NewEncoder(&buf).Encode([]Extra{{"a"}}), gob.NewDecoder(&buf).Decode(&extras), extras)
}

func caseTemplates() {
	t := template.Must(template.New("").Funcs(template.FuncMap{"up": func(l level, more ...int) level { return 1 - l }}).
		Parse(`{{.ID}} {{.Twice 3}} {{up .Level}} {{.Title}} {{.hidden}}`))
	var out strings.Builder
	err := t.Execute(&out, &record{base: base{ID: 2}})
	say(out.String(), err)
}

func caseReflection() {
	t := reflect.TypeFor[record]()
	for f := range t.Fields() {
		say(f.Name, f.Type, f.Anonymous, f.IsExported(), f.Tag, f.Offset)
	}
	for m := range reflect.PointerTo(t).Methods() {
		say(m.Name, m.Type)
	}
	v := reflect.New(t)
	v.Elem().FieldByName("ID").SetInt(6)
	say(t.Name(), t.Kind(), t.Size(), t.Comparable(), v.Elem().MethodByName("Twice").Call([]reflect.Value{reflect.ValueOf(2)})[0])
	say(t.Method(1).Func.Call([]reflect.Value{v.Elem(), reflect.ValueOf(3)})[0], v.Interface().(*record).ID)
	say(reflect.DeepEqual(v.Interface(), &record{base: base{ID: 6}}), reflect.DeepEqual(level(1), 1), reflect.SliceOf(t) == reflect.TypeOf([]record{}))
	say(reflect.TypeFor[level]().Implements(reflect.TypeFor[fmt.Stringer]()), reflect.ValueOf(1).Convert(reflect.TypeFor[level]()))
}

type handler struct{ hits atomic.Pointer[level] }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.hits.Store(new(level(1)))
	w.Header().Set("Path", r.URL.Path)
}

type node struct{ *ast.Ident }

func caseLibraryTypes() {
	h, w := &handler{}, httptest.NewRecorder()
	http.StripPrefix("/a", h).ServeHTTP(w, httptest.NewRequest("GET", "/a/b", nil))
	say(w.Code, w.Header(), *h.hits.Load(), h.hits.CompareAndSwap(nil, nil))
	var l level
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Var(&l, "l", "")
	say(flags.Parse([]string{"-l", "high"}), l)
	var out strings.Builder
	slog.New(slog.NewTextHandler(&out, nil)).Info("m", "l", l)
	say(strings.HasSuffix(out.String(), "l=10\n"))
	var e ast.Expr = node{&ast.Ident{Name: "x", NamePos: token.Pos(2)}}
	say(e.End(), new(net.TCPConn).Close(), os.ModeDir|0o755, os.ErrNotExist)
	say(reflect.TypeOf(time.Now().In(time.UTC).Location()), os.Stdout.Name())
}
