package paths

import "strings"

// OrLiteral returns a glob that matches all that glob does, and also the names
// that hold its brackets and braces as they are: app/[id]/** then covers the
// folder "[id]", and {{name}}/*.py the folder "{{name}}".
func OrLiteral(glob string) string {
	if !strings.ContainsAny(glob, "[{") {
		return glob
	}
	names := strings.Split(glob, "/")
	for i, name := range names {
		names[i] = orLiteralBrackets(name)
		// Braces that span folders can only be alternatives.
		if strings.Contains(name, "{") && bracesBalance(name) && !strings.Contains(name, `\`) && !strings.Contains(name, "**") {
			names[i] = "{" + escape(name, "[]{},") + ",{" + names[i] + "}}"
		}
	}
	return strings.Join(names, "/")
}

func orLiteralBrackets(name string) string {
	var b strings.Builder
	for name != "" {
		end := strings.IndexByte(name, ']') + 1
		switch {
		case name[0] == '\\' && len(name) > 1:
			end = 2
			b.WriteString(name[:end])
		case name[0] == '[' && end > 0 && !strings.Contains(name[:end], `\`):
			end = len(name) - len(strings.TrimLeft(name[end:], "]")) // as in [[...slug]]
			b.WriteString("{" + escape(name[:end], "{},") + "," + escape(name[:end], "[]{},") + "}")
		default:
			end = 1
			b.WriteString(name[:end])
		}
		name = name[end:]
	}
	return b.String()
}

func bracesBalance(name string) bool {
	depth := 0
	for _, c := range name {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}

func escape(text, specials string) string {
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(specials, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}
