package quirk

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Refusal is a server's answer to a request that it would not take.
type Refusal struct {
	Status int
	// Complaint is the server's message, in lower case.
	Complaint string
	// MaxOutput is the output limit that the request named, or 0.
	MaxOutput int
}

// Scope is how widely a remedy holds.
type Scope int

// The scopes.
const (
	// Server holds for every model at the address.
	Server Scope = iota
	Model
	// Passing holds for this process only, since its cause is easily changed.
	Passing
)

// Remedy is a quirk that might mend a refusal.
type Remedy struct {
	Quirk Quirk
	// Change completes "mentask now …".
	Change string
	Scope  Scope
}

// rule offers a remedy for a complaint that matches all of its patterns.
type rule struct {
	Remedy
	patterns []string
	// also are the statuses, beside 400 and 422, that it applies to. A local
	// server reports what its chat template refuses as 500.
	also []int
}

const (
	unknown = `unknown|unrecogni[sz]ed|unsupported|unexpected|not (a )?(support|permit|allow|enabled|valid|accept|recogni|available)|n't (support|allow|accept)|` +
		`extra|forbid|additional propert|no such|invalid (param|field|argument|key|option|value)`
	missing     = `missing|required|requires|must (be|have|include|contain)|pass(ed)? back|empty`
	outputLimit = `max_?(completion_|output_?|new_)?tokens|output tokens|completion tokens|maximum tokens (value|you requested)`
)

func rules() []rule {
	template := []int{http.StatusInternalServerError}
	return []rule{
		{Remedy{CompletionTokens, "names the output limit max_completion_tokens", Server}, []string{`\bmax_tokens`, unknown + `|instead|deprecated`}, nil},
		{Remedy{PlainTokens, "names the output limit max_tokens", Server}, []string{`max_completion_tokens`, unknown}, nil},
		{Remedy{Omit("max_tokens"), "sends no output limit", Model}, []string{outputLimit}, nil},
		{Remedy{EchoReasoning, "sends reasoning back with every reply", Server}, []string{`reasoning[_ ]content`, missing}, nil},
		{Remedy{BlankReasoning, "never sends empty reasoning", Server}, []string{`reasoning[_ ]content`, missing}, nil},
		{Remedy{ShortIDs, "uses call ids of nine letters and digits", Server},
			[]string{`call`, `(\b|_)ids?\b`, `length|characters|alphanumeric|a-z|too long|pattern|\b9\b|nine`}, template},
		{Remedy{NoSystemRole, "sends the system prompt as the user's", Model},
			[]string{`\bsystem\W{1,3}(role|message|instruction|prompt)|role\b.*\bsystem\b|developer instruction`, unknown}, template},
		{Remedy{Alternate, "makes the roles alternate", Server},
			[]string{`alternat|consecutive|successive|last role|message.order|order of|(role|user).*(after|follow|order|in a row)|(after|follow).*(role|user)`, `role|user|message`}, template},
		{Remedy{NamedResults, "names the tool in each result", Server}, []string{`\bname\b`, `tool|function|messages`, missing}, nil},
		{Remedy{NoImages, "leaves pictures out", Passing},
			[]string{`image input|image_url|images\b|vision|multi-?modal|content.*string`, unknown + `|must be a string|be a valid string|no endpoints|only support`},
			[]int{http.StatusNotFound, http.StatusInternalServerError}},
		{Remedy{NoEmptyContent, "never sends empty content", Server}, []string{`\bcontent\b|\btext\b`, `empty|blank|at least 1`}, nil},
		{Remedy{AlwaysReasons, "asks for low effort in place of none", Model}, []string{`effort|reasoning`, `\bnone\b|disabled|mandatory`}, nil},
		{Remedy{Omit("summary"), "does without summaries of reasoning", Server}, []string{`reasoning summar`}, nil},
		{Remedy{Omit("thinking"), "leaves out thinking", Model}, []string{`['"]adaptive['"]|adaptive thinking`, unknown + `|not match|should be`}, nil},
		{Remedy{Omit("output_config"), "names no effort", Model}, []string{`\beffort\b`, unknown}, nil},
		{Remedy{Omit("reasoning_effort"), "names no effort", Model}, []string{`effort parameter`, unknown}, nil},
		{Remedy{Omit("cache_control"), "marks nothing for caching", Model}, []string{`prompt caching`, unknown}, nil},
		{Remedy{Omit("block_binding"), "asks for no beta feature", Server}, []string{`\bbeta\b`}, nil},
		{Remedy{OldVersion, "asks for the API version of 2023", Server}, []string{`anthropic.version`}, nil},
		{Remedy{OldVersion, "sends the key as x-api-key, with the API version of 2023", Server},
			[]string{`x-api-key`, missing}, []int{http.StatusUnauthorized}},
	}
}

// optionalFields can each be left out. A complaint need only name one that has
// several words; a common word must also be called unknown.
func optionalFields() []string {
	return []string{
		"stream_options", "reasoning_effort", "reasoning_content", "reasoning_details", "extra_content", "cache_control",
		"eager_input_streaming", "output_config", "block_binding",
		"summary", "display", "reasoning", "thinking", "store", "include", "strict", "phase",
	}
}

// Diagnose returns the remedies that fit a refusal, the likeliest first. The
// caller passes over those that would not change its request.
func Diagnose(r Refusal) (remedies []Remedy) {
	badRequest := r.Status == http.StatusBadRequest || r.Status == http.StatusUnprocessableEntity
	if tokens := r.allowedOutput(); tokens > 0 && (badRequest || r.Status == http.StatusPaymentRequired) {
		remedy := Remedy{OutputCap(tokens), fmt.Sprintf("asks for at most %d tokens a reply", tokens), Model}
		if !badRequest {
			remedy.Scope = Passing // it is what the account can afford today
		}
		remedies = append(remedies, remedy)
	}
	for _, rule := range rules() {
		if (badRequest || slices.Contains(rule.also, r.Status)) && r.matches(rule.patterns...) {
			remedies = append(remedies, rule.Remedy)
		}
	}
	remedies = append(remedies, r.omissions(badRequest)...)
	if badRequest && r.matches(`schema|\$ref|\$defs|anyof|oneof|function.*parameters`) {
		remedies = append(remedies, Remedy{SimpleSchemas, "simplifies the schemas of tools", Server})
	}
	aboutModel := r.matches(`\bmodel`)
	if (r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed) && !aboutModel && !r.matches(`deployment`) {
		remedies = append(remedies, Remedy{ChatOnly, "speaks Chat Completions", Server})
	}
	for i := range remedies {
		if aboutModel {
			remedies[i].Scope = max(remedies[i].Scope, Model)
		}
	}
	return remedies
}

// omissions leaves out the fields that a complaint names. A proxy may report one
// as 500, and must then both name it exactly and call it unknown.
func (r Refusal) omissions(badRequest bool) (remedies []Remedy) {
	r.Complaint = strings.NewReplacer(
		"include_usage", "stream_options", "reasoningeffort", "reasoning_effort", "reasoning effort", "reasoning_effort",
		"thinkingconfig", "thinking", "thinking_config", "thinking", "thinkinglevel", "thinking", "thinking_level", "thinking",
	).Replace(r.Complaint)
	calledUnknown := r.matches(unknown) && !r.matches(`signature|\bblocks?\b`)
	for _, field := range optionalFields() {
		exact := strings.Contains(field, "_")
		blamed := badRequest && (calledUnknown || exact) || r.Status == http.StatusInternalServerError && calledUnknown && exact
		if blamed && r.matches(`\b`+field+`\b`) {
			remedies = append(remedies, Remedy{Omit(field), "leaves out " + field, Server})
		}
	}
	return remedies
}

// allowedOutput finds the output limit in a complaint that more was asked for.
func (r Refusal) allowedOutput() (tokens int) {
	const smallest = 256 // lower numbers are the start of a range, or part of a name
	if !r.matches(outputLimit) {
		return 0
	}
	for _, digits := range regexp.MustCompile(`\b\d+(,\d{3})*\b`).FindAllString(r.Complaint, -1) {
		if n, err := strconv.Atoi(strings.ReplaceAll(digits, ",", "")); err == nil && n >= smallest && n < r.MaxOutput && n != r.Status {
			tokens = max(tokens, n)
		}
	}
	if tokens > 0 && r.matches(`exclusive`) {
		tokens--
	}
	return tokens
}

// matches compiles its patterns each time, since refusals are rare.
func (r Refusal) matches(patterns ...string) bool {
	return !slices.ContainsFunc(patterns, func(p string) bool { return !regexp.MustCompile(p).MatchString(r.Complaint) })
}
