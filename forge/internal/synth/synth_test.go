package synth

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// IDs of the table below, which describes:
//
//	type node struct { Name string `json:"name"`; kids map[string]*node }
//	func (node) String() string
const (
	stringID ID = iota
	nodeID
	structID
	pointerID
	mapID
	methodID
	viewID
)

func nodeSpecs() []Spec {
	return []Spec{
		stringID: {Kind: Basic, Name: "string"},
		nodeID: {
			Kind: Named, Pkg: "p", Name: "node", Text: "p.node", Elem: structID,
			Methods:    []Method{{Name: "String", Type: methodID, Func: "byValue"}},
			PtrMethods: []Method{{Name: "String", Type: methodID, Func: "byPointer"}},
		},
		structID:  {Kind: Struct, Pkg: "p", Text: "struct", Fields: []Field{{Name: "Name", Type: stringID, Tag: `json:"name"`}, {Name: "kids", Type: mapID}}},
		pointerID: {Kind: Pointer, Elem: nodeID},
		mapID:     {Kind: Map, Key: stringID, Elem: pointerID},
		methodID:  {Kind: Func, Out: []ID{stringID}},
		viewID:    {Kind: StructView, Of: nodeID, Fields: []Field{{Name: "kids", Index: 1, Type: mapID}}},
	}
}

type twin struct {
	name string
	_    map[string]*twin
}

func buildNode(t *testing.T, prefix string) (*Set, reflect.Value) {
	t.Helper()
	set, err := Build(nodeSpecs(), nil)
	if err != nil {
		t.Fatal(err)
	}
	set.Bind(func(name string) reflect.Value {
		if name == "byValue" {
			return reflect.ValueOf(func(n twin) string { return prefix + n.name })
		}
		return reflect.ValueOf(func(n *twin) string { return prefix + n.name })
	})
	node := reflect.New(set.Type(nodeID))
	if err := json.Unmarshal([]byte(`{"name":"a","kids":{}}`), node.Interface()); err != nil {
		t.Fatal(err)
	}
	return set, node
}

func TestCompiledCodeSeesARealType(t *testing.T) {
	set, node := buildNode(t, "node ")
	defer set.Release()
	view := reflect.NewAt(set.Type(viewID), node.UnsafePointer()).Elem()
	view.FieldByName("F1").Set(reflect.MakeMap(set.Type(mapID)))
	runtime.GC()
	value := node.Elem()
	got := fmt.Sprintf("%v|%v|%#v|%v", node.Interface(), value.Interface(), value.Interface(), value.Type().Method(0).Func.Call([]reflect.Value{value})[0])
	if want := `node a|node a|p.node{Name:"a", kids:map[string]*p.node{}}|node a`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryStubReachesItsOwnTarget(t *testing.T) {
	var sets []*Set
	var nodes []fmt.Stringer
	for i := range stubCount / 2 {
		set, node := buildNode(t, fmt.Sprint(i))
		sets, nodes = append(sets, set), append(nodes, node.Interface().(fmt.Stringer))
	}
	if _, err := Build(nodeSpecs(), nil); err == nil || !strings.Contains(err.Error(), "too many methods") {
		t.Errorf("with no stub left: got %v", err)
	}
	for i, node := range nodes {
		if got := node.String(); got != fmt.Sprint(i, "a") {
			t.Fatalf("node %d says %q", i, got)
		}
		sets[i].Release()
	}
	set, _ := buildNode(t, "released stubs are used again")
	set.Release()
}

func TestMissingNativeType(t *testing.T) {
	_, err := Build([]Spec{{Kind: Native, Pkg: "os", Name: "Gone"}}, func(string, string) reflect.Type { return nil })
	if err == nil || !strings.Contains(err.Error(), "os.Gone") {
		t.Errorf("got %v", err)
	}
}
