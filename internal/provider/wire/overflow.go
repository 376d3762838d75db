package wire

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// matches compiles its pattern each time, since failures are rare.
func matches(text, pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }

const excess = `too (long|large|big|many)|exceed|overflow|maximum|longer than|greater than|larger than|more than|` +
	`(does not|doesn't|cannot|can't|won't|not) fit|reduce|shorten|limit is|over the|must be <|beyond|range of input`

// isOverflow goes by the parts of a complaint, since every service words it
// otherwise: it names the prompt or its tokens, and says that there is too much.
func isOverflow(complaint string) bool {
	return matches(complaint, `context|prompt|\binputs?\b[^\[]|\btokens?\b|conversation|length of the messages|(current|sequence) length`) &&
		matches(complaint, excess) &&
		!matches(complaint, `deadline|timed? ?out|rate.?limit|quota|credit|afford|throttl|please wait|image|\.(call_)?id\b|description`)
}

// isTooLarge reports whether a complaint is about bytes or pictures, and not tokens.
func isTooLarge(status int, complaint string) bool {
	return !matches(complaint, `token|context`) && (status == http.StatusRequestEntityTooLarge ||
		matches(complaint, `(payload|request|body|entity|images|media)[a-z _]{0,30}(too[ _](large|big)|exceed)`) || tooManyPictures(complaint))
}

func tooManyPictures(complaint string) bool {
	return matches(complaint, `too (many|much) (total )?(images|media)|(up to|at most|more than|maximum of) \d+ image|number of images`)
}

// TooManyPictures reports whether the complaint is about their number, and not their size.
func (f *Failure) TooManyPictures() bool { return tooManyPictures(f.complaint) }

// aboutInput is false for a complaint about the output limit alone.
func (f *Failure) aboutInput() bool {
	// Validators call any field "input", and Groq compares the limit with the window.
	complaint := regexp.MustCompile(`invalid input|input (should|validation)|less than the \W?context.window`).ReplaceAllString(f.complaint, "")
	return matches(complaint, `context|prompt|\binputs?\b|messages`) ||
		!matches(complaint, `max_?\w*tokens|output|completion|maximum tokens (value|you requested)`)
}

// number is the first group that pattern finds in a complaint, or 0.
func number(complaint, pattern string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(complaint)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1][:min(len(match[1]), 9)]) // it is all digits
	return n
}

// plainNumbers removes the commas from figures such as 131,072.
func plainNumbers(complaint string) string {
	return regexp.MustCompile(`\b\d{1,3}(,\d{3})+\b`).ReplaceAllStringFunc(complaint, func(n string) string { return strings.ReplaceAll(n, ",", "") })
}

func statedWindow(complaint string) int {
	return number(complaint, `(?:(?:context|prompt|input) (?:length|size|window|limit) (?:is|of only|of)|tokens allowed|context size|`+
		`limit(?: is| of|:)?|model with|must be <=|\d+ tokens >|\d >) \(?(\d{3,})`)
}

// exceedsAllowance returns the allowance of tokens for one minute, if this one
// request is larger. No wait can mend that.
func exceedsAllowance(complaint string) int {
	if allowed := number(complaint, `limit:? (\d+)`); strings.Contains(complaint, "token") && allowed > 0 && number(complaint, `requested:? (\d+)`) > allowed {
		return allowed
	}
	return 0
}

// JudgeBySize finds an overflow behind a refusal that was not understood, in any
// language. sent is an estimate of the request's tokens, taken is the most that
// the server has accepted, and window is the model's size as far as it is known.
func (f *Failure) JudgeBySize(sent, taken, window int) {
	const smallestWindow = 2048
	unexplained := f.unexplained && f.aboutInput() && (f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity)
	if !unexplained && !f.Class.Overflow || f.Class.Window > 0 {
		return
	}
	// A window is a round number, of about the size of a request that does not fit.
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(f.complaint, -1) {
		n, _ := strconv.Atoi(digits) // one too long for an int is out of range
		round := n%1000 == 0 || (n+1)%1024 <= 2
		if round && n >= max(smallestWindow, sent/4, taken) && n <= sent*3/2 && (f.Class.Window == 0 || n < f.Class.Window) {
			f.Class.Overflow, f.Class.Window = true, n
		}
	}
	nearlyFull := window > 0 && sent*10 >= window*6
	silent := strings.TrimSpace(f.complaint) == "" && sent >= smallestWindow
	if (nearlyFull || silent) && sent*3/2 > taken {
		f.Class.Overflow = true
	}
}
