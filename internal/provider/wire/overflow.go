package wire

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// matches compiles its pattern each time, since failures are rare.
func matches(text, pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }

const excessPattern = `too (long|large|big|many)|exceed|overflow|maximum|longer than|greater than|larger than|more than|` +
	`(does not|doesn't|cannot|can't|won't|not) fit|reduce|shorten|limit is|over the|must be <|beyond|range of input`

// isOverflow reports whether an error says that the prompt is too long. Every service
// words that differently, so it looks for two parts: a word for the prompt or its
// tokens, and a word for too much.
func isOverflow(errorText string) bool {
	return matches(errorText, `context|prompt|\binputs?\b[^\[]|\btokens?\b|conversation|length of the messages|(current|sequence) length`) &&
		matches(errorText, excessPattern) &&
		!matches(errorText, `deadline|timed? ?out|rate.?limit|quota|credit|afford|throttl|please wait|image|\.(call_)?id\b|description`)
}

// isTooLarge reports whether an error is about too many bytes or pictures, and not
// tokens.
func isTooLarge(status int, errorText string) bool {
	return !matches(errorText, `token|context`) && (status == http.StatusRequestEntityTooLarge ||
		matches(errorText, `(payload|request|body|entity|images|media)[a-z _]{0,30}(too[ _](large|big)|exceed)`) || tooManyPictures(errorText))
}

func tooManyPictures(errorText string) bool {
	return matches(errorText, `too (many|much) (total )?(images|media)|(up to|at most|more than|maximum of) \d+ image|number of images`)
}

// TooManyPictures reports whether the error is about the number of pictures, and not
// their size.
func (f *Failure) TooManyPictures() bool { return tooManyPictures(f.errorText) }

// aboutInput is false for an error that is only about the output limit.
func (f *Failure) aboutInput() bool {
	// Validators call any field "input", and Groq compares the limit with the window.
	errorText := regexp.MustCompile(`invalid input|input (should|validation)|less than the \W?context.window`).ReplaceAllString(f.errorText, "")
	return matches(errorText, `context|prompt|\binputs?\b|messages`) ||
		!matches(errorText, `max_?\w*tokens|output|completion|maximum tokens (value|you requested)`)
}

// findNumber returns the number in the first group of pattern's match, or 0.
func findNumber(errorText, pattern string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(errorText)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1][:min(len(match[1]), 9)]) // it is all digits
	return n
}

// removeDigitCommas removes the commas from figures such as 131,072.
func removeDigitCommas(errorText string) string {
	return regexp.MustCompile(`\b\d{1,3}(,\d{3})+\b`).ReplaceAllStringFunc(errorText, func(n string) string { return strings.ReplaceAll(n, ",", "") })
}

func statedWindow(errorText string) int {
	return findNumber(errorText, `(?:(?:context|prompt|input) (?:length|size|window|limit) (?:is|of only|of)|tokens allowed|context size|`+
		`limit(?: is| of|:)?|model with|must be <=|\d+ tokens >|\d >) \(?(\d{3,})`)
}

// exceededTokenRate returns the account's limit of tokens a minute if this one request
// is larger, and otherwise 0. Waiting does not help such a request.
func exceededTokenRate(errorText string) int {
	if allowed := findNumber(errorText, `limit:? (\d+)`); strings.Contains(errorText, "token") && allowed > 0 && findNumber(errorText, `requested:? (\d+)`) > allowed {
		return allowed
	}
	return 0
}

// InferOverflow marks an unexplained refusal, in any language, as an overflow if the
// sizes suggest one. sent is an estimate of the request's tokens, accepted is the most
// that the server has accepted, and window is the model's size, or 0.
func (f *Failure) InferOverflow(sent, accepted, window int) {
	const smallestWindow = 2048
	unexplained := f.unexplained && f.aboutInput() && (f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity)
	if !unexplained && !f.Class.Overflow || f.Class.Window > 0 {
		return
	}
	// A window is a round number, of about the size of a request that does not fit.
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(f.errorText, -1) {
		n, _ := strconv.Atoi(digits) // one too long for an int is out of range
		round := n%1000 == 0 || (n+1)%1024 <= 2
		if round && n >= max(smallestWindow, sent/4, accepted) && n <= sent*3/2 && (f.Class.Window == 0 || n < f.Class.Window) {
			f.Class.Overflow, f.Class.Window = true, n
		}
	}
	nearlyFull := window > 0 && sent*10 >= window*6
	silent := strings.TrimSpace(f.errorText) == "" && sent >= smallestWindow
	if (nearlyFull || silent) && sent*3/2 > accepted {
		f.Class.Overflow = true
	}
}
