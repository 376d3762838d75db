package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/llm"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "odd ?#% name", "mentask.db") }

func open(t testing.TB, opts Options) *Store {
	t.Helper()
	s, err := Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func user(text string) llm.Message { return llm.Message{Role: llm.User, Text: text} }

func texts(msgs []llm.Message) (all []string) {
	for _, m := range msgs {
		all = append(all, m.Text)
	}
	return all
}

// exchange uses every field of a message.
func exchange() []llm.Message {
	return []llm.Message{
		{Role: llm.System, Text: "be brief", Tools: []llm.ToolSpec{{Name: "t", Description: "d", Schema: json.RawMessage(`{ "type": "object" }`)}}},
		{Role: llm.User, Text: "prune the\n pear tree", Note: "L1", Level: "L1", Images: []llm.Image{{MediaType: "image/png", Data: []byte{0, 1, 255}}}},
		{Role: llm.Assistant, Text: "a\x00b", Reasoning: "hm", Model: "compat:m", Replay: json.RawMessage(`{"sig":"<&>"}`), Calls: []llm.Call{
			{ID: "1", Name: "t", Arguments: json.RawMessage(`{"a":"<b>"}`)},
			{ID: "2", Name: "t", Arguments: json.RawMessage("{\n \"cmd\": \"one\\nquince\" }"), Problem: "cut off"},
		}},
		{Role: llm.Tool, CallID: "1", Name: "t", Text: "done"},
		{Role: llm.Tool, CallID: "2", Name: "t", Text: "cut off", IsError: true},
	}
}

func TestMessagesComeBackByteForByte(t *testing.T) {
	for name, path := range map[string]string{"file": tempPath(t), "memory": ""} {
		t.Run(name, func(t *testing.T) {
			s := open(t, Options{Path: path, Workspace: "/w"})
			check(s.Append(t.Context(), "c", exchange()...))
			if got := must(s.Load(t.Context(), "c")); !reflect.DeepEqual(got, exchange()) {
				t.Errorf("got %+v", got)
			}
			c := must(s.Latest(t.Context()))
			if c.ID != "c" || c.Title != "prune the pear tree" || c.Model != "compat:m" || c.Messages != 4 || c.Workspace != "/w" {
				t.Errorf("got %+v", c)
			}
		})
	}
}

func TestOnlyTheOwnerCanReadTheFile(t *testing.T) {
	path := tempPath(t)
	check(open(t, Options{Path: path}).Append(t.Context(), "c", user("x")))
	for _, name := range []string{path, path + "-wal"} {
		if mode := must(os.Stat(name)).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %o", name, mode)
		}
	}
}

func TestHandoffStartsAContextAndKeepsTheTranscript(t *testing.T) {
	s := open(t, Options{})
	check(s.Append(t.Context(), "c", llm.Message{Role: llm.System, Text: "s1"}, user("one")))
	check(s.Append(t.Context(), "c", llm.Message{Role: llm.System, Text: "s2"}, llm.Message{Role: llm.User, Text: "one", Carried: true}, user("two")))
	if got := texts(must(s.Load(t.Context(), "c"))); !slices.Equal(got, []string{"s2", "one", "two"}) {
		t.Errorf("context: %q", got)
	}
	var got []string
	for _, e := range must(s.Transcript(t.Context(), "c")) {
		got = append(got, e.Text)
	}
	if !slices.Equal(got, []string{"s1", "one", "s2", "two"}) {
		t.Errorf("transcript: %q", got)
	}
}

func TestAppendIsAllOrNothingAndIgnoresCancellation(t *testing.T) {
	s := open(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	check(s.Append(ctx, "c", user("kept")))
	if s.Append(ctx, "c", user("lost"), llm.Message{Role: llm.Assistant, Replay: json.RawMessage("{")}) == nil {
		t.Error("stored invalid JSON")
	}
	if got := texts(must(s.Load(t.Context(), "c"))); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q", got)
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	path := tempPath(t)
	s := open(t, Options{Path: path, Scrub: strings.NewReplacer("otter-4417", "[secret]").Replace})
	call := llm.Message{Role: llm.Assistant, Reasoning: "otter-4417", Replay: json.RawMessage(`["otter-4417"]`),
		Calls: []llm.Call{{ID: "1", Arguments: json.RawMessage(`{"key":"otter-4417"}`)}}}
	check(s.Append(t.Context(), "c", user("my key is otter-4417"), call))
	check(s.SetState(t.Context(), "c", "plan", "use otter-4417"))
	check(s.Close())
	if data := must(os.ReadFile(path)); bytes.Contains(data, []byte("otter")) || !bytes.Contains(data, []byte("my key is [secret]")) {
		t.Error("the file holds the secret, or not the scrubbed text")
	}
	if !bytes.Contains(call.Calls[0].Arguments, []byte("otter")) {
		t.Error("the caller's message was changed")
	}
}

func TestLatestAndFind(t *testing.T) {
	path := tempPath(t)
	here, there := open(t, Options{Path: path, Workspace: "/here"}), open(t, Options{Path: path, Workspace: "/there"})
	if _, err := here.Latest(t.Context()); !errors.Is(err, ErrNotFound) {
		t.Errorf("Latest of none: %v", err)
	}
	for _, id := range []string{"ab", "abc1", "abc2", "ab"} {
		check(here.Append(t.Context(), id, user(id)))
	}
	check(there.Append(t.Context(), "zz9", user("z")))
	if got := must(here.Latest(t.Context())).ID; got != "ab" {
		t.Errorf("Latest is %s", got)
	}
	if n := len(must(here.List(t.Context(), Filter{}))); n != 4 {
		t.Errorf("%d in all", n)
	}
	for prefix, want := range map[string]string{"ab": "ab", "abc2": "abc2", "z": "zz9", "ZZ": "zz9", "abc": "abc1, abc2", "%": "no conversation", "": "no conversation"} {
		c, err := here.Find(t.Context(), prefix)
		if c.ID != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("Find(%q) = %q, %v; want %s", prefix, c.ID, err, want)
		}
	}
}

func TestForkGoesItsOwnWay(t *testing.T) {
	path := tempPath(t)
	a, b := open(t, Options{Path: path}), open(t, Options{Path: path})
	check(a.Append(t.Context(), "c", user("one")))
	check(a.SetState(t.Context(), "c", "plan", "dig"))
	id := must(b.Fork(t.Context(), "c"))
	check(b.Append(t.Context(), id, user("two")))
	if got := fmt.Sprint(texts(must(a.Load(t.Context(), "c"))), texts(must(a.Load(t.Context(), id)))); got != "[one] [one two]" {
		t.Error(got)
	}
	if must(b.State(t.Context(), id, "plan")) != "dig" || must(b.Find(t.Context(), id)).Parent != "c" {
		t.Error("the fork lacks its plan or its parent")
	}
	if _, err := b.Fork(t.Context(), "none"); !errors.Is(err, ErrNotFound) {
		t.Error(err)
	}
}

func TestSearch(t *testing.T) {
	s := open(t, Options{Workspace: "/w"})
	check(s.Append(t.Context(), "pear", exchange()...))
	for i := range 450 {
		check(s.Append(t.Context(), "filler", user(fmt.Sprint("filler ", i))))
	}
	check(s.Append(t.Context(), "cafe", user(`Le café "OR" x->y, 春の川を渡る`), llm.Message{Role: llm.User, Text: "copied", Carried: true}))
	for query, want := range map[string]string{
		"PEAR prune": "pear", "pru": "pear", "quince": "pear", "cafe": "cafe", `"OR`: "cafe", "->": "cafe", "の川": "cafe", "filler": "filler",
		"pear cafe": "", "copied": "", "brief": "", "text:pear": "", "pear OR cafe": "", "NEAR(": "", "*": "", "'; DROP TABLE messages": "",
	} {
		hits, err := s.Search(t.Context(), query, Filter{})
		var ids []string
		for _, h := range hits {
			ids = append(ids, h.ID)
		}
		if err != nil || strings.Join(ids, " ") != want {
			t.Errorf("Search(%q) = %q, %v; want %q", query, ids, err, want)
		}
	}
	if got := must(s.Search(t.Context(), "pear", Filter{Workspace: "/w"}))[0].Snippet; got != "prune the pear tree" {
		t.Errorf("snippet %q", got)
	}
	if hits := must(s.Search(t.Context(), "pear", Filter{Workspace: "/other"})); len(hits) != 0 {
		t.Errorf("another workspace has %v", hits)
	}
}

func TestDeleteLeavesNoText(t *testing.T) {
	path := tempPath(t)
	s := open(t, Options{Path: path})
	for i := range 300 { // enough for rows to move between pages
		check(s.Append(t.Context(), "keep", user("medlar")))
		check(s.Append(t.Context(), "drop", user("zanzibar "+strings.Repeat("x ", i))))
	}
	check(s.SetState(t.Context(), "drop", "plan", "zanzibar"))
	must(s.Search(t.Context(), "zanzibar", Filter{}))
	check(s.Delete(t.Context(), "drop"))
	for _, name := range []string{path, path + "-wal"} {
		if bytes.Contains(must(os.ReadFile(name)), []byte("zanzibar")) {
			t.Errorf("%s still holds the text", name)
		}
	}
	// The next message takes the number of the deleted one, and must be indexed.
	check(s.Append(t.Context(), "next", user("damson")))
	for word, want := range map[string]int{"zanzibar": 0, "medlar": 1, "damson": 1} {
		if got := len(must(s.Search(t.Context(), word, Filter{}))); got != want {
			t.Errorf("%s: %d hits", word, got)
		}
	}
}

func TestUsageKeepsUnknownCostsApart(t *testing.T) {
	s := open(t, Options{Workspace: "/w"})
	day := time.Date(2026, 3, 1, 23, 0, 0, 0, time.FixedZone("", -8*3600))
	s.now = func() time.Time { return day }
	check(s.RecordUsage(t.Context(), "c", "priced", llm.Usage{Input: 100, Cached: 40, Output: 5, Cost: new(0.25)}))
	check(s.RecordUsage(t.Context(), "c", "unknown", llm.Usage{Input: 10, Output: 1}))
	day = day.Add(2 * time.Hour)
	check(s.RecordUsage(t.Context(), "d", "priced", llm.Usage{Input: 1, Cost: new(0.5)}))
	for by, want := range map[Group][]Totals{
		"day":       {{"2026-03-01", "2026-03-01", "", "", 2, 110, 40, 6, new(0.25), 1}, {"2026-03-02", "2026-03-02", "", "", 1, 1, 0, 0, new(0.5), 0}},
		"model":     {{"priced", "", "priced", "", 2, 101, 40, 5, new(0.75), 0}, {"unknown", "", "unknown", "", 1, 10, 0, 1, nil, 1}},
		"workspace": {{"/w", "", "", "/w", 3, 111, 40, 6, new(0.75), 1}},
	} {
		if got := must(s.Usage(t.Context(), by, time.Time{})); !reflect.DeepEqual(got, want) {
			t.Errorf("by %s: %+v", by, got)
		}
	}
	if got := must(s.Usage(t.Context(), "day", day)); len(got) != 1 {
		t.Errorf("since: %+v", got)
	}
	if got := must(s.ConversationUsage(t.Context(), "c")); got.Requests != 2 || *got.Cost != 0.25 {
		t.Errorf("of one conversation: %+v", got)
	}
}

func TestForgetCounts(t *testing.T) {
	path := tempPath(t)
	here, there := open(t, Options{Path: path, Workspace: "/w"}), open(t, Options{Path: path, Workspace: "/other"})
	for _, s := range []*Store{here, there} {
		s.CountCall("tally", false, 0)
		s.CountCall("tally_more", false, 0)
		s.CountControl("hook tally (a)")
	}
	left := func(s *Store) int { return len(must(s.ToolCounts(t.Context()))) }
	check(there.flushCounts())
	check(here.ForgetToolAndControls("tally", "hook tally (", false))
	if left(here) != 1 || left(there) != 3 {
		t.Errorf("%d counts are left here and %d there, want 1 and 3", left(here), left(there))
	}
	check(here.ForgetToolAndControls("tally", "hook tally (", true))
	if left(there) != 1 {
		t.Errorf("%d counts are left there, want 1", left(there))
	}
}

func TestToolCountsAddUpByWorkspace(t *testing.T) {
	path := tempPath(t)
	first := open(t, Options{Path: path, Workspace: "/w"})
	first.CountCall("tally", false, time.Second)
	first.CountCall("tally", true, time.Second)
	check(first.Close())
	second := open(t, Options{Path: path, Workspace: "/w"})
	second.CountCall("tally", false, time.Second)
	if n := must(second.ToolCounts(t.Context()))["tally"]; n.Calls != 3 || n.Failures != 1 || n.Time != 3*time.Second || n.LastUsed.IsZero() {
		t.Errorf("got %+v", n)
	}
	if got := must(open(t, Options{Path: path, Workspace: "/other"}).ToolCounts(t.Context())); len(got) != 0 {
		t.Errorf("another workspace has %v", got)
	}
}
