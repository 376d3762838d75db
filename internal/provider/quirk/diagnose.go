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
	// Message is the server's message, in lower case.
	Message string
	// MaxOutput is the output limit that the request named, or 0.
	MaxOutput int
}

// Scope is how widely a remedy applies.
type Scope int

// The scopes.
const (
	// Server applies to every model at the address.
	Server Scope = iota
	// Model applies to one model.
	Model
	// Process applies only until the program ends, since the cause may soon be gone.
	Process
)

// Remedy is a quirk that might avoid a refusal.
type Remedy struct {
	Quirk Quirk
	// Change describes the quirk to the user. It follows the words "mentask now".
	Change string
	Scope  Scope
}

// rule offers a remedy for a message that matches all of its patterns.
type rule struct {
	Remedy
	patterns []string
	// extraStatuses are those that the rule applies to besides 400 and 422. A local
	// server reports an error of its chat template as 500.
	extraStatuses []int
}

const (
	rejected = `unknown|unrecogni[sz]ed|unsupported|unexpected|not (a )?(support|permit|allow|enabled|valid|accept|recogni|available)|n't (support|allow|accept)|` +
		`extra|forbid|additional propert|no such|invalid (param|field|argument|key|option|value)`
	missing     = `missing|required|requires|must (be|have|include|contain)|pass(ed)? back|empty`
	outputLimit = `max_?(completion_|output_?|new_)?tokens|output tokens|completion tokens|maximum tokens (value|you requested)`
)

func rules() []rule {
	serverError := []int{http.StatusInternalServerError}
	return []rule{
		{Remedy{CompletionTokens, "names the output limit max_completion_tokens", Server}, []string{`\bmax_tokens`, rejected + `|instead|deprecated`}, nil},
		{Remedy{PlainTokens, "names the output limit max_tokens", Server}, []string{`max_completion_tokens`, rejected}, nil},
		{Remedy{Omit("max_tokens"), "sends no output limit", Model}, []string{outputLimit}, nil},
		{Remedy{EchoReasoning, "sends reasoning back with every reply", Server}, []string{`reasoning[_ ]content`, missing}, nil},
		{Remedy{BlankReasoning, "never sends empty reasoning", Server}, []string{`reasoning[_ ]content`, missing}, nil},
		{Remedy{ShortIDs, "uses call ids of nine letters and digits", Server},
			[]string{`call`, `(\b|_)ids?\b`, `length|characters|alphanumeric|a-z|too long|pattern|\b9\b|nine`}, serverError},
		{Remedy{NoSystemRole, "sends the system prompt as the user's", Model},
			[]string{`\bsystem\W{1,3}(role|message|instruction|prompt)|role\b.*\bsystem\b|developer instruction`, rejected}, serverError},
		{Remedy{Alternate, "makes the roles alternate", Server},
			[]string{`alternat|consecutive|successive|last role|message.order|order of|(role|user).*(after|follow|order|in a row)|(after|follow).*(role|user)`, `role|user|message`}, serverError},
		{Remedy{NamedResults, "names the tool in each result", Server}, []string{`\bname\b`, `tool|function|messages`, missing}, nil},
		{Remedy{NoImages, "leaves pictures out", Process},
			[]string{`image input|image_url|images\b|vision|multi-?modal|content.*string`, rejected + `|must be a string|be a valid string|no endpoints|only support`},
			[]int{http.StatusNotFound, http.StatusInternalServerError}},
		{Remedy{NoEmptyContent, "never sends empty content", Server}, []string{`\bcontent\b|\btext\b`, `empty|blank|at least 1`}, nil},
		{Remedy{AlwaysReasons, "asks for low effort in place of none", Model}, []string{`effort|reasoning`, `\bnone\b|disabled|mandatory`}, nil},
		{Remedy{Omit("summary"), "does without summaries of reasoning", Server}, []string{`reasoning summar`}, nil},
		{Remedy{Omit("thinking"), "leaves out thinking", Model}, []string{`['"]adaptive['"]|adaptive thinking`, rejected + `|not match|should be`}, nil},
		{Remedy{Omit("output_config"), "names no effort", Model}, []string{`\beffort\b`, rejected}, nil},
		{Remedy{Omit("reasoning_effort"), "names no effort", Model}, []string{`effort parameter`, rejected}, nil},
		{Remedy{Omit("cache_control"), "marks nothing for caching", Model}, []string{`prompt caching`, rejected}, nil},
		{Remedy{Omit("block_binding"), "asks for no beta feature", Server}, []string{`\bbeta\b`}, nil},
		{Remedy{OldVersion, "asks for the API version of 2023", Server}, []string{`anthropic.version`}, nil},
		{Remedy{OldVersion, "sends the key as x-api-key, with the API version of 2023", Server},
			[]string{`x-api-key`, missing}, []int{http.StatusUnauthorized}},
	}
}

// optionalFields are the fields that a request can do without. A name with an
// underscore is left out as soon as a message mentions it. The others are common words,
// so the message must also call something unsupported.
func optionalFields() []string {
	return []string{
		"stream_options", "reasoning_effort", "reasoning_content", "reasoning_details", "extra_content", "cache_control",
		"eager_input_streaming", "output_config", "block_binding",
		"summary", "display", "reasoning", "thinking", "store", "include", "strict", "phase",
	}
}

// Diagnose returns the remedies that fit a refusal, the likeliest first. The
// caller skips those that would not change its request.
func Diagnose(r Refusal) (remedies []Remedy) {
	badRequest := r.Status == http.StatusBadRequest || r.Status == http.StatusUnprocessableEntity
	if tokens := r.allowedOutput(); tokens > 0 && (badRequest || r.Status == http.StatusPaymentRequired) {
		remedy := Remedy{OutputCap(tokens), fmt.Sprintf("asks for at most %d tokens a reply", tokens), Model}
		if !badRequest {
			remedy.Scope = Process // it is what the account can afford today
		}
		remedies = append(remedies, remedy)
	}
	for _, rule := range rules() {
		if (badRequest || slices.Contains(rule.extraStatuses, r.Status)) && r.matches(rule.patterns...) {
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

// omissions returns a remedy for each optional field that the message names. A proxy
// may report such an error as 500. Then only a name with an underscore counts, and only
// if it is called unsupported.
func (r Refusal) omissions(badRequest bool) (remedies []Remedy) {
	r.Message = strings.NewReplacer(
		"include_usage", "stream_options", "reasoningeffort", "reasoning_effort", "reasoning effort", "reasoning_effort",
		"thinkingconfig", "thinking", "thinking_config", "thinking", "thinkinglevel", "thinking", "thinking_level", "thinking",
	).Replace(r.Message)
	calledUnsupported := r.matches(rejected) && !r.matches(`signature|\bblocks?\b`)
	for _, field := range optionalFields() {
		exact := strings.Contains(field, "_")
		blamed := badRequest && (calledUnsupported || exact) || r.Status == http.StatusInternalServerError && calledUnsupported && exact
		if blamed && r.matches(`\b`+field+`\b`) {
			remedies = append(remedies, Remedy{Omit(field), "leaves out " + field, Server})
		}
	}
	return remedies
}

// allowedOutput returns the output limit that the message states, if the request asked
// for more, and otherwise 0.
func (r Refusal) allowedOutput() (tokens int) {
	const smallest = 256 // lower numbers are the start of a range, or part of a name
	if !r.matches(outputLimit) {
		return 0
	}
	for _, digits := range regexp.MustCompile(`\b\d+(,\d{3})*\b`).FindAllString(r.Message, -1) {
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
	return !slices.ContainsFunc(patterns, func(p string) bool { return !regexp.MustCompile(p).MatchString(r.Message) })
}
