package classifier

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// prompt is what the user wrote, apart from what they pasted.
type prompt struct {
	// text is all of the clauses, folded.
	text string
	found
	clauses []clause
	words   int
	// failure is set by a pasted error, and precise by a named file or quoted text.
	failure, precise bool
	// work and question are set if any clause asks for that. Heads are the
	// clauses that ask for work, less their openings.
	work, question bool
	heads          []string
}

type clause struct {
	text string
	// asked is set in a sentence that ends with a question mark, and joined in a
	// clause that goes on from the one before.
	asked, joined bool
}

// What a prompt asks for stands at its start or its end.
const edge = 500 // bytes

func read(raw string) *prompt {
	p := &prompt{text: " "}
	if len(raw) > 4*edge {
		raw = raw[:2*edge] + "\n" + raw[len(raw)-2*edge:]
	}
	var own strings.Builder
	fenced := false
	for line := range strings.Lines(raw) {
		fence := strings.Count(line, "```")%2 == 1
		if fence && !fenced {
			before, _, _ := strings.Cut(line, "```")
			own.WriteString(before + "\n")
		}
		if fenced = fenced != fence; fence || fenced || own.Len() > 0 && isPasted(line) || isTrace(line) {
			p.failure = p.failure || isError(line)
		} else {
			own.WriteString(line)
		}
	}
	text := strings.NewReplacer("->", " to ", "→", " to ", "=>", " to ").Replace(own.String())
	if len(text) > 2*edge {
		text = text[:edge] + "\n" + text[len(text)-edge:]
	}
	p.precise = strings.ContainsAny(text, "`\"") || namesFile(text)
	p.split(text)
	p.found = find(p.text)
	p.readIntents()
	return p
}

func isError(line string) bool {
	line = strings.ToLower(line)
	for _, mark := range []string{"error", "exception", "panic", "fail", "traceback", "fatal", "warning", "segmentation", "timed out", "undefined", "refused", "denied"} {
		if strings.Contains(line, mark) {
			return true
		}
	}
	return false
}

// isTrace recognises a program's output wherever it stands.
func isTrace(line string) bool {
	for _, start := range []string{"panic:", "fatal", "Traceback", "goroutine ", "--- FAIL", "FAIL", "ERROR", "error:", "error[", "error TS", "Error:", "npm ERR", "Exception in", "Uncaught", "thread '", "WARNING:"} {
		if strings.HasPrefix(line, start) {
			return !strings.Contains(line, "?") || strings.Contains(line, "id you mean")
		}
	}
	first, _, _ := strings.Cut(line, " ")
	return (strings.HasSuffix(first, "Error:") || strings.HasSuffix(first, "Exception:")) && !strings.Contains(line, "?")
}

// isPasted recognises code and logs below the first line.
func isPasted(line string) bool {
	line = strings.TrimRight(line, "\r\n")
	first, _, _ := strings.Cut(line, " ")
	return strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t") || first == "$" || first == ">" ||
		strings.Count(first, ":") >= 2 || line != "" && strings.ContainsAny(line[len(line)-1:], "{};")
}

func namesFile(text string) bool {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimRight(word, ".,;:!?)")
		if dot := strings.LastIndexByte(word, '.'); dot >= 0 && len(word)-dot > 2 && len(word)-dot <= 10 && unicode.IsLower(rune(word[dot+1])) {
			return true
		}
	}
	return false
}

// split cuts text into clauses, at punctuation and at the words that join requests.
func (p *prompt) split(text string) {
	start, sentence := 0, 0
	for i, r := range text + "\n" {
		end := i + utf8.RuneLen(r)
		spaced := end >= len(text) || text[end] == ' ' || text[end] == '\n'
		closes := strings.ContainsRune("\n。？！", r) || spaced && strings.ContainsRune(".?!;:؟", r)
		if !closes && !strings.ContainsRune("，、—", r) && (r != ',' && r != '-' || !spaced) {
			continue
		}
		folded := fold(text[start:min(i, len(text))])
		p.text += folded[1:]
		for _, joint := range []string{" and ", " then ", " but ", " so ", " y ", " et ", " und ", " и "} {
			folded = strings.ReplaceAll(folded, joint, " | ")
		}
		for part := range strings.SplitSeq(folded, "|") {
			if strings.TrimSpace(part) != "" {
				p.clauses = append(p.clauses, clause{text: part, joined: len(p.clauses) > sentence})
			}
		}
		if start = min(end, len(text)); closes {
			for ; sentence < len(p.clauses); sentence++ {
				p.clauses[sentence].asked = strings.ContainsRune("?？؟", r)
			}
		}
	}
	p.words = strings.Count(p.text, " ") - 1
	for _, r := range p.text {
		if unspaced(r) && r%2 == 0 { // about two characters make a word
			p.words++
		}
	}
}

// fold gives lower-case words without Latin accents, each between single spaces.
// Dots, slashes and underscores inside a word stay, so that names are no cues.
func fold(text string) string {
	out := []byte{' '}
	for _, r := range strings.ToLower(text) {
		if r >= 0xc0 && r < 0x250 || r >= 0x1e00 && r < 0x1f00 {
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		}
		inWord := out[len(out)-1] != ' '
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || inWord && strings.ContainsRune("._/", r):
			out = utf8.AppendRune(out, r)
		case inWord && r != '\'' && r != '’':
			out = append(out, ' ')
		}
	}
	return strings.TrimRight(string(out), " ") + " "
}

// only reports whether the prompt is nothing but cues of the classes, and filler.
func (p *prompt) only(classes ...class) bool {
	rest, some := p.text, false
	for rest != " " {
		var ok bool
		if rest, ok = cutLead(rest, classes...); ok {
			some = true
		} else if rest, ok = cutLead(rest, filler); !ok {
			return false
		}
	}
	return some && !p.failure
}
