// Boils a log of any size down to its distinct messages, the most frequent first.
// Times, ids, numbers and quoted values are masked, so that repeats fall together.
//
//mentask:allow read
package log_patterns

import (
	"bufio"
	"context"
	"os"
	"regexp"
	"sort"
	"strings"
)

type Input struct {
	// the log file
	Path string `json:"path"`
	// keep only the lines that match this regular expression, such as "(?i)error|warn"
	Match string `json:"match,omitempty"`
	// how many patterns to return; 20 by default
	Top int `json:"top,omitempty"`
}

type Pattern struct {
	Count     int    `json:"count"`
	Pattern   string `json:"pattern"`
	FirstLine int    `json:"first_line"`
}

type Report struct {
	Lines    int       `json:"lines"`
	Distinct int       `json:"distinct"`
	Top      []Pattern `json:"top"`
}

// variable matches a value quoted after a space or an =, and any word with a digit.
var variable = regexp.MustCompile(`([ =])"[^"]*"|[\w.-]*\d(?:[\w.+-]|:\d)*`)

func Run(ctx context.Context, in Input) (Report, error) {
	filter, err := regexp.Compile(in.Match)
	if err != nil {
		return Report{}, err
	}
	file, err := os.Open(in.Path)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()

	report := Report{Top: []Pattern{}}
	index := map[string]int{}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 64<<20)
	for n := 1; lines.Scan(); n++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" || !filter.MatchString(line) {
			continue
		}
		pattern := variable.ReplaceAllString(line, "${1}*")
		if _, seen := index[pattern]; !seen {
			index[pattern] = len(report.Top)
			report.Top = append(report.Top, Pattern{Pattern: pattern, FirstLine: n})
		}
		report.Top[index[pattern]].Count++
		report.Lines++
	}
	sort.SliceStable(report.Top, func(i, j int) bool { return report.Top[i].Count > report.Top[j].Count })

	if in.Top <= 0 {
		in.Top = 20
	}
	if report.Distinct = len(report.Top); report.Distinct > in.Top {
		report.Top = report.Top[:in.Top]
	}
	return report, lines.Err()
}
