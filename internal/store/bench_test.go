package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// step is a call and a result of 2 kB.
func step() []llm.Message {
	return []llm.Message{
		{Role: llm.Assistant, Text: "Reading it.", Model: "compat:m", Calls: []llm.Call{{ID: "1", Name: "read_file", Arguments: json.RawMessage(`{"path":"main.go"}`)}}},
		{Role: llm.Tool, CallID: "1", Name: "read_file", Text: strings.Repeat("12|\tfmt.Println(\"a line of source text\")\n", 50)},
	}
}

func BenchmarkAppendStep(b *testing.B) {
	s, msgs := open(b, Options{Path: tempPath(b)}), step()
	for b.Loop() {
		check(s.Append(b.Context(), "c", msgs...))
	}
}

func BenchmarkResume5000Messages(b *testing.B) {
	opts := Options{Path: tempPath(b), Workspace: "/w"}
	s := open(b, opts)
	for range 2500 {
		check(s.Append(b.Context(), "c", step()...))
	}
	check(s.Close())
	for b.Loop() {
		s := must(Open(opts))
		if n := len(must(s.Load(b.Context(), must(s.Latest(b.Context())).ID))); n != 5000 {
			b.Fatalf("%d messages", n)
		}
		check(s.Close())
	}
}

// BenchmarkStart is what the store adds before a first request.
func BenchmarkStart(b *testing.B) {
	start := func(b *testing.B, opts Options) {
		s := must(Open(opts))
		must(s.ToolCounts(b.Context()))
		check(s.Append(b.Context(), NewID(), user("hello")))
		b.StopTimer()
		check(s.Close())
		b.StartTimer()
	}
	b.Run("no database", func(b *testing.B) {
		dir := b.TempDir()
		for b.Loop() {
			start(b, Options{Path: dir + "/" + NewID() + "/mentask.db"})
		}
	})
	for _, stored := range []int{0, 10_000} {
		b.Run(fmt.Sprint(stored, " conversations"), func(b *testing.B) {
			opts := Options{Path: tempPath(b), Workspace: "/w"}
			s := open(b, opts)
			for range stored {
				id := NewID()
				check(s.Append(b.Context(), id, step()...))
				s.Release(id)
			}
			check(s.Close())
			for b.Loop() {
				start(b, opts)
			}
		})
	}
}
