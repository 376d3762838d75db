package gemini

import "encoding/json"

// These are the fields of the API that mentask uses. The tests check them against
// google.golang.org/genai. The program does not link that SDK, whose 216 packages,
// gRPC among them, would add 4 MB to its memory at each start.

type request struct {
	Config struct {
		MaxOutputTokens int             `json:"maxOutputTokens,omitempty"`
		Thinking        *thinkingConfig `json:"thinkingConfig,omitempty"`
	} `json:"generationConfig"`
	System   *content  `json:"systemInstruction,omitempty"`
	Tools    []tool    `json:"tools,omitempty"`
	Contents []content `json:"contents"`
	Resume   []byte    `json:"continuationToken,omitempty"`
}

type thinkingConfig struct {
	IncludeThoughts bool   `json:"includeThoughts,omitempty"`
	Budget          *int   `json:"thinkingBudget,omitempty"`
	Level           string `json:"thinkingLevel,omitempty"`
}

type tool struct {
	Functions []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Description string          `json:"description,omitempty"`
	Name        string          `json:"name"`
	Schema      json.RawMessage `json:"parametersJsonSchema,omitempty"`
}

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

type part struct {
	// Text is a pointer because an empty text can carry a signature.
	Text      *string   `json:"text,omitempty"`
	Thought   bool      `json:"thought,omitempty"`
	Image     *blob     `json:"inlineData,omitempty"`
	Call      *function `json:"functionCall,omitempty"`
	Response  *function `json:"functionResponse,omitempty"`
	Signature []byte    `json:"thoughtSignature,omitempty"`
}

type blob struct {
	Data     []byte `json:"data"`
	MIMEType string `json:"mimeType"`
}

type function struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Args     json.RawMessage   `json:"args,omitempty"`
	Response map[string]string `json:"response,omitempty"`
}

// chunk is one event of a reply.
type chunk struct {
	Candidates []*struct {
		Content           *struct{ Parts []*replyPart }
		FinishReason      string
		ContinuationToken []byte
	}
	PromptFeedback *struct{ BlockReason string }
	UsageMetadata  *struct {
		PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int
	}
}

type replyPart struct {
	Text             string
	Thought          bool
	ThoughtSignature []byte
	FunctionCall     *function
}
