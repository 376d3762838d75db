package lower_test

import (
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

var wholeLibrary = flag.Bool("library", false, "try every symbol of every linked package, not of a few")

// Each symbol gets a plugin of its own, because the interpreter finds unexported
// types by way of whatever else a plugin mentions.
func TestLibrarySymbolsLoad(t *testing.T) {
	paths := []string{"time", "sync", "encoding/binary", "os/exec", "bufio"}
	if *wholeLibrary {
		out, err := exec.CommandContext(t.Context(), "go", "list", "std").Output()
		if err != nil {
			t.Fatal(err)
		}
		paths = slices.Concat(strings.Fields(string(out)), strings.Split(stdlib.Libraries, ", "))
	}
	count := 0
	for _, path := range paths {
		if !stdlib.Linked(path) {
			continue
		}
		pkg, err := stdlib.Importer(token.NewFileSet()).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			sig, isFunc := pkg.Scope().Lookup(name).Type().(*types.Signature)
			if stdlib.Lookup(path, name) == nil || isFunc && sig.TypeParams().Len() > 0 {
				continue
			}
			count++
			src := fmt.Sprintf(`package p; import (ctx "context"; lib %q; _ "modernc.org/sqlite")
				func use(...any) {}
				func Run(_ ctx.Context, run bool) (int, error) { if run { %s }; return 0, nil }`, path, uses(pkg.Scope().Lookup(name)))
			if _, err := interpreted(t, src, "false"); err != nil && !refusedByName(err) {
				t.Errorf("%s.%s: %v", path, name, err)
			}
		}
	}
	t.Logf("%d symbols", count)
}

func refusedByName(err error) bool {
	return strings.Contains(err.Error(), "would describe the interpreter") || strings.Contains(err.Error(), "SetFinalizer would")
}

// uses returns statements that use obj, and every method and field that it has.
func uses(obj types.Object) string {
	var text strings.Builder
	name, typ := "lib."+obj.Name(), obj.Type()
	switch obj.(type) {
	case *types.Func:
		return "use(" + name + ")"
	case *types.TypeName:
		fmt.Fprintf(&text, "type embeds struct{ %[1]s }; type renamed %[1]s; use(embeds{}, new(renamed)); var x %[1]s;", name)
	default:
		fmt.Fprintf(&text, "x := %s;", name)
	}
	text.WriteString("use(x);")
	for _, recv := range []types.Type{typ, types.NewPointer(typ)} {
		for m := range types.NewMethodSet(recv).Methods() {
			if m.Obj().Exported() {
				fmt.Fprintf(&text, "use(x.%s);", m.Obj().Name())
			}
		}
	}
	if s, ok := typ.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if f.Exported() {
				fmt.Fprintf(&text, "use(x.%s);", f.Name())
			}
		}
	}
	return text.String()
}
