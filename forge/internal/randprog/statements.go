package randprog

import (
	"slices"
	"strings"
)

func (g *generator) block(size, depth int, declared ...variable) {
	outer := len(g.scope)
	for _, v := range declared {
		g.declare(v)
	}
	for range 1 + g.IntN(size) {
		if depth > 0 && g.IntN(3) == 0 {
			g.compound(depth - 1)
		} else {
			g.simple()
		}
	}
	g.report()
	g.scope = g.scope[:outer]
}

func (g *generator) declare(v variable) {
	g.line("_ = %s", v.name)
	g.scope = append(g.scope, v)
}

func (g *generator) simple() {
	typ, other := oneOf(g, allTypes...), oneOf(g, allTypes...)
	switch g.IntN(10) {
	case 0, 1, 2:
		v := variable{g.name("v"), typ}
		g.line("%s := %s", v.name, g.operand(typ, 3))
		g.declare(v)
	case 3:
		g.line("%s = %s", g.place(typ, 2), g.operand(typ, 3))
	case 4:
		a, b := g.place(typ, 0), g.place(typ, 0)
		g.line("%s, %s, %s = %s, %s, %s", a, b, g.place(other, 1), b, a, g.expr(other, 1))
	case 5:
		typ = oneOf(g, integers...)
		g.line("%s %s= %s", g.place(typ, 2), oneOf(g, "+", "-", "*", "^", "|"), g.operand(typ, 2))
	case 6:
		g.line("%s", g.form(2, "‹&int›++", "‹&uint8›--", "‹map[string]int›[‹string›] += ‹?int›", "delete(‹map[string]int›, ‹string›)",
			"copy(‹[]int›, ‹[]int›)", "‹&int›, ‹&bool› = ‹map[string]int›[‹?string›]", "‹&Point›, ‹&bool› = ‹any›.(Point)"))
	case 7:
		if len(g.functions) > 0 {
			fn := oneOf(g, g.functions...)
			var places []string
			for _, typ := range fn.results {
				places = append(places, g.place(typ, 0))
			}
			g.line("%s = %s", strings.Join(places, ", "), g.call(fn, 2))
		}
	case 8:
		g.line("try(func() { say(%s) })", g.form(0, "‹[]int›[‹int›]", "‹string›[‹int8›:]", "‹int› / ‹int›", "‹any›.(Shape)", "‹int64› << ‹int8›", "‹[2]uint8›[‹Level›]"))
	default:
		exits := []string{"return " + g.list(g.results, 1), g.form(0, "panic(‹string›)")}
		for _, label := range g.labels {
			exits = append(exits, "break "+label, "continue "+label)
		}
		g.line("if %s && %s {\n%s\n}", g.expr("bool", 2), g.expr("bool", 2), oneOf(g, exits...))
	}
}

func (g *generator) compound(depth int) {
	switch g.IntN(8) {
	case 0, 1:
		g.line("if %s {", g.expr("bool", 3))
		g.block(3, depth)
		g.line("} else {")
		g.block(2, depth)
		g.line("}")
	case 2:
		g.line("switch %s & 3 {\ncase 0, %s:", g.expr("int", 2), g.expr("int", 1))
		g.block(2, depth)
		g.line("%s\ndefault:", oneOf(g, "fallthrough", "break", ""))
		g.block(2, depth)
		g.line("}")
	case 3:
		name := g.name("v")
		g.line("switch %s := %s.(type) {", name, g.expr("any", 2))
		for _, typ := range []string{"Level", "Shape", "int"} {
			g.line("case %s:", typ)
			g.block(2, 0, variable{name, typ})
		}
		g.line("}")
	case 4:
		g.closure(depth)
	default:
		g.loop(depth)
	}
}

func (g *generator) closure(depth int) {
	labels, results := g.labels, g.results
	g.labels, g.results = nil, nil
	v := variable{g.name("p"), oneOf(g, allTypes...)}
	arg := g.expr(v.typ, 2)
	g.line("%s func(%s %s) {\n%s", oneOf(g, "defer", ""), v.name, v.typ, oneOf(g, "say(recover())", ""))
	g.block(3, depth, v)
	g.line("}(%s)", arg)
	g.labels, g.results = labels, results
}

func (g *generator) loop(depth int) {
	label, key, value := g.name("L"), variable{g.name("k"), "int"}, variable{name: g.name("e")}
	g.line("%s:", label)
	over := [][2]string{{"‹[]Point›", "Point"}, {"‹[2]uint8›", "uint8"}, {"‹string›", "int32"}, {"upTo(‹int› & 3)", "string"}, {"keys(‹map[string]int›)", "string"}}
	if choice := g.IntN(len(over) + 2); choice < len(over) {
		value.typ = over[choice][1]
		g.line("for %s, %s := range %s {", key.name, value.name, g.form(1, over[choice][0]))
	} else {
		value.typ = oneOf(g, allTypes...)
		g.line("for %[1]s, %[2]s := 0, %[3]s; %[1]s < 3; %[1]s++ {", key.name, value.name, g.expr(value.typ, 1))
	}
	g.line("if fuel--; fuel < 0 {\nbreak %s\n}", label)
	g.labels = append(slices.Clip(g.labels), label)
	g.block(4, depth, key, value)
	g.labels = g.labels[:len(g.labels)-1]
	g.line("}")
}
