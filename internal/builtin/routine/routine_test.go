package routine

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// turn reads "PROMPT => INPUT".
func turn(text string) Turn {
	prompt, input, _ := strings.Cut(text, " => ")
	return Turn{prompt, json.RawMessage(input)}
}

func TestLearnAndMatch(t *testing.T) {
	for _, c := range []struct {
		first, second, template string
		// then holds later prompts, each with its input, or with none if it must not match.
		then []string
	}{
		{`Reconcile 2026-08. => {"file":"orders-2026-08.csv"}`, `Reconcile 2026-09. => {"file":"orders-2026-09.csv"}`, "Reconcile {file}.", []string{
			`Reconcile 2027-01. => {"file":"orders-2027-01.csv"}`, " Reconcile\n2026-10.  => {\"file\":\"orders-2026-10.csv\"}",
			"Reconcile everything.", "Reconcile 2026-1.", "Reconcile 2026-10", "Reconcile 2026-10. Then delete it.", "Don't Reconcile 2026-10.", "Reconcile 2026-10;ls.",
		}},
		{`Count a.txt => {"path":"a.txt","top":3}`, `Count notes.txt => {"top":3,"path":"notes.txt"}`, "Count {path}", []string{
			`Count b2.txt => {"path":"b2.txt","top":3}`, `Count "my file.txt" => {"path":"my file.txt","top":3}`,
			"Count my file.txt", "Count them", "Count ../a.txt", "Count /etc/a.txt", "Count -r.txt", `Count ""`, "Count $(id).txt",
		}},
		{`From logs/day1/, write errors1.txt => {"n":1}`, `From logs/day2/, write errors2.txt => {"n":2}`, "From logs/day{n}/, write errors{n}.txt", []string{
			`From logs/day10/, write errors10.txt => {"n":10}`, "From logs/day3/, write errors4.txt", "From logs/day03/, write errors03.txt",
		}},
		{`Sum in-2026-08.csv => {"in":"in-2026-08.csv","out":"sum-2026-08.md"}`, `Sum in-2026-09.csv => {"in":"in-2026-09.csv","out":"sum-2026-09.md"}`, "Sum in-{in}.csv", []string{
			`Sum in-2027-02.csv => {"in":"in-2027-02.csv","out":"sum-2027-02.md"}`,
		}},
		{`Audit pkg/json and cmd => {"dirs":["pkg/json","cmd"]}`, `Audit lib and web => {"dirs":["lib","web"]}`, "Audit {dirs} and {dirs2}", []string{
			`Audit a/b/c and d => {"dirs":["a/b/c","d"]}`, "Audit a/../b and d", "Audit a and 7",
		}},
		{`Find "red fox" in {all} => {"q":"red fox","f":"{x}"}`, `Find "a hen" in {all} => {"q":"a hen","f":"{x}"}`, "Find {q} in {{all}}", []string{
			`Find "it's, \ odd" in {all} => {"f":"{x}","q":"it's, \\ odd"}`, "Find two words in {all}",
		}},
		{`Check the links => {}`, `Check the links => {}`, "Check the links", []string{`Check the links => {}`, "Check the link"}},
	} {
		r, ok := Learn(turn(c.first), turn(c.second))
		if !ok || r.Template != c.template {
			t.Errorf("%s: learnt %+v, %t; want %s", c.first, r, ok, c.template)
			continue
		}
		saved, err := Parse(File, Format([]Routine{r}))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range c.then {
			if got, _ := saved[0].Match(turn(text).Prompt); string(got) != string(turn(text).Input) {
				t.Errorf("%s: got %s with %v", text, got, r.Values)
			}
		}
	}
}

func TestWhatIsNotExplainedIsNotLearnt(t *testing.T) {
	for _, c := range [][2]string{
		{`Report on August => {"month":"2026-08"}`, `Report on September => {"month":"2026-09"}`},
		{`Report on yesterday => {"day":1}`, `Report on yesterday => {"day":2}`},
		{`Report on today => {"day":"2026-08-01"}`, `Report on today => {"day":"2026-08-01"}`},
		{`Count a.txt quickly => {"path":"a.txt"}`, `Count b.txt slowly => {"path":"b.txt"}`},
		{`Count a.txt => {"path":"a.txt","all":true}`, `Count b.txt => {"path":"b.txt","all":false}`},
		{`Count a.txt => {"path":"a.txt"}`, `Count b.txt => {"path":"b.txt","top":1}`},
		{`Count a.txt => {"path":"a.txt"}`, `Now count b.txt => {"path":"b.txt"}`},
		{`a.txt => {"path":"a.txt"}`, `b.txt => {"path":"b.txt"}`},
		{`again => {}`, `again => {}`},
		{`Count a => "a"`, `Count b => "b"`},
	} {
		if r, ok := Learn(turn(c[0]), turn(c[1])); ok {
			t.Errorf("%s: learnt %s", c[0], Format([]Routine{r}))
		}
	}
}

func TestTheFileAsPeopleSaveIt(t *testing.T) {
	data, err := os.ReadFile("testdata/routines.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{string(data), "\ufeff// ours\r\n" + strings.ReplaceAll(string(data), "\n", "\r\n")} {
		list, err := Parse(File, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := list[0].Match("List the top 5 orders of 2026-10"); string(got) != `{"file":"orders-2026-10.csv","top":5}` {
			t.Errorf("got %s", got)
		}
	}
	if list, _ := Parse(File, data); string(Format(list)) != string(data) {
		t.Errorf("it is written back as\n%s", Format(list))
	}
	for text, want := range map[string]string{
		`[{"template":"a {x}","input":{}}]`:                     "regular expression for {x}",
		`[{"template":"a","input":{"p":"{x}"}}]`:                "which the template lacks",
		`[{"template":"a"}]`:                                    `an object as "input"`,
		`[{"template":"{x}{x}","values":{"x":"."},"input":{}}]`: "more than one value",
		`[{`: "routines.json:1",
	} {
		if _, err := Parse(File, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestArguments(t *testing.T) {
	const schema = `{"properties":{"path":{"type":"string"},"top":{"type":"integer"},"also":{"type":"array","items":{"type":"string"}}}}`
	for text, want := range map[string]string{
		``:                         `{}`,
		`12 3 a "b c"`:             `{"also":["a","b c"],"path":"12","top":3}`,
		`top=2 x=y.txt`:            `{"path":"x=y.txt","top":2}`,
		`path="my file.txt" top=1`: `{"path":"my file.txt","top":1}`,
		`path= 4`:                  `{"path":"","top":4}`,
		`{"top": 1}`:               `{"top": 1}`,
	} {
		if got, err := Arguments("t", []byte(schema), text); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	if _, err := Arguments("t", []byte(`{"properties":{"a":{},"b":{}}}`), "1 2 3"); err == nil || !strings.Contains(err.Error(), "/t A B") {
		t.Errorf("too many: %v", err)
	}
}

func FuzzLearn(f *testing.F) {
	f.Add("Count a.txt", `{"p":"a.txt"}`, `Count "b c.txt"`, `{"p":"b c.txt"}`)
	f.Add("x \"\" {", `{"p":""}`, "x \xff {", `{"p":[1]}`)
	f.Fuzz(func(t *testing.T, p1, in1, p2, in2 string) {
		if r, ok := Learn(Turn{p1, []byte(in1)}, Turn{p2, []byte(in2)}); ok && r.validate() != nil {
			t.Errorf("learnt %+v: %v", r, r.validate())
		}
	})
}
