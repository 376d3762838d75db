package demo

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const files, rowsInFile = 51, 40

// generate writes the CSV files. It returns each one's events as they should
// come out, by file name, so that the tool's work can be checked.
func generate(workspace string) (map[string][]string, error) {
	if err := os.MkdirAll(filepath.Join(workspace, "events"), 0o777); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 2))
	start := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	clean := map[string][]string{}
	for i := range files {
		name := fmt.Sprintf("events/%s-%02d.csv", []string{"eu", "us", "ap"}[i%3], i/3+1)
		rows := [][]string{{"time", "user", "action"}}
		for range rowsInFile {
			// Drawn from few enough events that many come twice, in another format.
			n := random.IntN(files * rowsInFile * 2)
			at, user, action := start.Add(time.Duration(n)*617*time.Second), fmt.Sprintf("u%03d", n%97), []string{"login", "search", "buy"}[n%3]
			rows = append(rows, []string{formatTime(at, random.IntN(6)), user, action})
			clean[name] = append(clean[name], at.Format(time.RFC3339)+","+user+","+action+"\n")
		}
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(workspace, name), text.Bytes(), 0o666); err != nil {
			return nil, err
		}
	}
	return clean, nil
}

func formatTime(t time.Time, format int) string {
	switch format {
	case 0:
		return t.In(time.FixedZone("", 2*3600)).Format(time.RFC3339)
	case 1:
		return t.In(time.FixedZone("", -5*3600)).Format(time.RFC1123Z)
	case 2:
		return t.Format(time.DateTime)
	case 3:
		return t.Format("02.01.2006 15:04:05")
	case 4:
		return t.Format("Jan 2, 2006 3:04:05 PM")
	default:
		return strconv.FormatInt(t.Unix(), 10)
	}
}

// verify compares what the tool wrote with what the files were made from.
func verify(workspace string, clean map[string][]string, j job) error {
	want := map[string]bool{}
	for name, events := range clean {
		if ok, _ := filepath.Match(j.Pattern, name); ok {
			for _, e := range events {
				want[e] = true
			}
		}
	}
	got, err := os.ReadFile(filepath.Join(workspace, j.Output))
	if err == nil && string(got) != "time,user,action\n"+strings.Join(slices.Sorted(maps.Keys(want)), "") {
		err = fmt.Errorf("%s does not hold the events that the files were made from", j.Output)
	}
	return err
}
