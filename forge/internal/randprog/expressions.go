package randprog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	integers = []string{"int", "int8", "uint8", "int32", "uint32", "int64", "uint64", "Level"}
	floats   = []string{"float64", "float32"}
	ordered  = slices.Concat(integers, floats, []string{"string"})
	// Values of these can be compared without a panic.
	equatable = slices.Concat(ordered, []string{"bool", "Point", "[2]uint8", "*Point"})
	allTypes  = slices.Concat(equatable, []string{"int", "Record", "[]int", "[]Point", "map[string]int", "func(int) int", "Shape", "any"})
)

// literal returns a value that uses no variable. None is nil or empty, so that
// an expression never panics: which of two faults comes first is left open.
func (g *generator) literal(typ string) string {
	switch typ {
	case "bool":
		return oneOf(g, "true", "false")
	case "string":
		return strconv.Quote(oneOf(g, "", "a", "bc", "héllo", "\xff世"))
	case "float64", "float32":
		return typ + "(" + oneOf(g, "0", "1", "-2.5", "0.1", "1e30") + ")"
	case "Point":
		return fmt.Sprintf("(Point{%s, %s})", g.literal("int"), g.literal("float64"))
	case "*Point":
		return "new(" + g.literal("Point") + ")"
	case "[2]uint8":
		return "[2]uint8{1: " + g.literal("uint8") + "}"
	case "Record":
		return fmt.Sprintf("(Record{Name: %s, List: %s})", g.literal("string"), g.literal("[]int"))
	case "[]int", "[]Point":
		return fmt.Sprintf("%s{%s, %s}", typ, g.literal(typ[2:]), g.literal(typ[2:]))
	case "map[string]int":
		return `map[string]int{"a": 1}`
	case "func(int) int":
		return "func(n int) int { return n + 1 }"
	case "Shape", "any":
		return typ + "(" + g.literal(oneOf(g, "Level", "Point")) + ")"
	}
	return typ + "(" + oneOf(g, "0", "1", "2", "7", "100", "127") + ")"
}

// place returns something of the type that can be assigned to and has an address.
func (g *generator) place(typ string, depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		record := func() string { return g.place("Record", 0) }
		element := func(slice string) string { return fmt.Sprintf("%s[at(%s, 2)]", slice, g.expr("int", depth-1)) }
		switch typ {
		case "int":
			return oneOf(g, g.place("Point", depth-1)+".X", g.place("*Point", 0)+".X", record()+".X", element(g.place("[]int", depth-1)))
		case "float64":
			return g.place("Point", depth-1) + ".y"
		case "uint8":
			return element(g.place("[2]uint8", depth-1))
		case "Point":
			return oneOf(g, record()+".Point", "(*"+g.place("*Point", 0)+")", element(g.place("[]Point", 0)))
		case "string", "Level", "[2]uint8", "[]int":
			return record() + "." + map[string]string{"string": "Name", "Level": "Level", "[2]uint8": "Pair", "[]int": "List"}[typ]
		}
	}
	var names []string
	for _, v := range g.scope {
		if v.typ == typ {
			names = append(names, v.name)
		}
	}
	return names[max(g.IntN(len(names)), g.IntN(len(names)))]
}

func (g *generator) list(types []string, depth int) string {
	var list []string
	for _, typ := range types {
		list = append(list, g.operand(typ, depth))
	}
	return strings.Join(list, ", ")
}

func (g *generator) call(fn function, depth int) string {
	return fn.name + "(" + g.list(fn.params, depth) + ")"
}

// operand is expr, but may be a constant.
func (g *generator) operand(typ string, depth int) string {
	if g.IntN(5) == 0 {
		return g.literal(typ)
	}
	return g.expr(typ, depth)
}

// expr returns an expression of the type that is not a constant.
func (g *generator) expr(typ string, depth int) string {
	if depth <= 0 {
		return g.place(typ, 0)
	}
	depth--
	switch g.IntN(16) {
	case 0, 1, 2:
		return g.place(typ, depth+1)
	case 3:
		return fmt.Sprintf("pick(%s)", g.list([]string{"bool", typ, typ}, depth))
	case 4:
		return fmt.Sprintf("swap(&%s, %s)", g.place(typ, depth), g.operand(typ, depth))
	case 5:
		return fmt.Sprintf(oneOf(g, "new(Stack[%s]).Push(%s).Top()", "as[%s]("+g.place("any", 0)+", %s)"), typ, g.operand(typ, depth))
	case 6:
		for _, fn := range g.functions {
			if len(fn.results) == 1 && fn.results[0] == typ {
				return g.call(fn, depth)
			}
		}
	}
	if slices.Contains(integers, typ) || slices.Contains(floats, typ) {
		return g.number(typ, depth)
	}
	return g.other(typ, depth)
}

// form fills in one of the templates, in which ‹T› stands for an expression of
// type T, ‹?T› for one that may be constant and ‹&T› for a place.
func (g *generator) form(depth int, templates ...string) string {
	parts := strings.Split(oneOf(g, templates...), "‹")
	for i, part := range parts[1:] {
		typ, rest, _ := strings.Cut(part, "›")
		switch typ[0] {
		case '?':
			parts[i+1] = g.operand(typ[1:], depth) + rest
		case '&':
			parts[i+1] = g.place(typ[1:], depth) + rest
		default:
			parts[i+1] = g.expr(typ, depth) + rest
		}
	}
	return strings.Join(parts, "")
}

func (g *generator) number(typ string, depth int) string {
	// The conversion of a product keeps the compiler from fusing it with a sum.
	forms := []string{"(‹T› + ‹?T›)", "(‹?T› - ‹T›)", "T(‹T› * ‹?T›)", "(- ‹T›)", "T(‹" + oneOf(g, integers...) + "›)", "min(‹T›, ‹?T›)", "max(‹T›, ‹T›, ‹?T›)"}
	if slices.Contains(floats, typ) {
		forms = append(forms, "(‹T› / ‹T›)", "T(‹"+oneOf(g, floats...)+"›)")
	} else {
		forms = append(forms, "(‹?T› / (‹T› | 1))", "(‹T› % 7)", "(^ ‹T›)", "(‹T› & ‹?T›)", "(‹T› ^ ‹T›)", "(‹T› &^ ‹T›)", "(‹?T› << (‹int› & 15))", "(‹T› >> ‹?uint8›)")
	}
	if typ == "int" && g.IntN(2) == 0 {
		kind := oneOf(g, ordered...)
		return g.form(depth, "len(‹string›)", "len(‹[]int›)", "‹map[string]int›[‹?string›]", "‹func(int) int›(‹?int›)", "‹Shape›.Size()",
			"‹&Point›.Move(‹?int›)", "‹*Point›.Size()", "‹Record›.X", "order(‹"+kind+"›, ‹"+kind+"›)", "slices.Index(‹[]int›, ‹int›)")
	}
	return g.form(depth, strings.ReplaceAll(oneOf(g, forms...), "T", typ))
}

func (g *generator) other(typ string, depth int) string {
	switch typ {
	case "bool":
		a, b := oneOf(g, ordered...), oneOf(g, equatable...)
		return g.form(depth, "(‹bool› && ‹bool›)", "(‹bool› || ‹?bool›)", "(! ‹bool›)", "(‹Shape› == ‹?Shape›)",
			"(‹"+a+"› "+oneOf(g, "<", "<=", ">", ">=")+" ‹?"+a+"›)", "(‹?"+b+"› "+oneOf(g, "==", "!=")+" ‹"+b+"›)")
	case "string":
		return g.form(depth, "short(‹string› + ‹?string›)", "string(‹int32›)", "string([]rune(‹string›))", "short(fmt.Sprint(‹Level›, ‹any›))", "‹Level›.String()")
	case "Point":
		return g.form(depth, "(Point{‹?int›, ‹?float64›})", "(* ‹*Point›)", "‹Record›.Point")
	case "*Point":
		return g.form(depth, "(& ‹&Point›)", "(&Point{X: ‹int›})", "new(‹Point›)")
	case "[2]uint8":
		return g.form(depth, "[2]uint8{‹uint8›, ‹?uint8›}", "‹Record›.Pair")
	case "Record":
		return g.form(depth, "(Record{‹?Point›, ‹?string›, ‹[2]uint8›, ‹Level›, ‹[]int›})")
	case "[]int", "[]Point":
		return g.form(depth, strings.ReplaceAll(oneOf(g, "clip(append(clip(‹[]T›), ‹?T›))", "‹[]T›[:2]", "[]T{‹T›, ‹?T›}", "slices.Clone(‹[]T›)"), "T", typ[2:]))
	case "map[string]int":
		return g.form(depth, "map[string]int{‹string›: ‹int›}", "maps.Clone(‹map[string]int›)")
	case "func(int) int":
		return g.form(0, "func(n int) int { ‹&int› += n; return ‹int› }", "‹&Point›.Move")
	case "Shape":
		return g.form(depth, "Shape(‹Level›)", "Shape(‹Point›)")
	}
	return "any(" + g.expr(oneOf(g, "int", "string", "Level", "Point", "Record", "Shape", "[]int", "float32"), depth) + ")"
}
