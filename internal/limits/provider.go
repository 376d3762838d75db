package limits

import "time"

// Bounds on talking to a model.
const (
	// FirstToken is how long a service may queue and think before it says
	// anything. DeepSeek holds a request for up to ten minutes.
	FirstToken = 10 * time.Minute
	// StreamIdle is how long a started reply may be silent. Reasoning models
	// pause between the items of one reply.
	StreamIdle = 3 * time.Minute
	// LocalFirstToken lets a laptop load a model and read a long prompt.
	LocalFirstToken = 20 * time.Minute
	// LocalStreamIdle is long because Ollama sends nothing while the model
	// writes a tool call.
	LocalStreamIdle = 10 * time.Minute
	// Dial bounds connecting, so that a dead route fails long before FirstToken.
	Dial = 15 * time.Second
	// LocalProbe bounds each question to a server that may not be there.
	LocalProbe = 3 * time.Second
	// ModelList bounds asking a service for its models.
	ModelList = 15 * time.Second
	// StreamDrain is how long the end of a finished stream is awaited in the
	// background, so that its connection can be used again.
	StreamDrain = time.Second

	// ReplyBytes stops a server that streams for ever. The longest replies,
	// 128,000 tokens at one a chunk, take about 40 MB on the wire.
	ReplyBytes = 128 << 20
	// AnswerBytes caps an answer that is not a stream. The catalogue of models,
	// the largest, is about 5 MB.
	AnswerBytes = 32 << 20
	// ErrorBodyBytes is how much of the body of an HTTP error is read: enough for
	// any service's JSON to be parsed whole.
	ErrorBodyBytes = 64 << 10
	// CatalogFetch bounds downloading the catalogue.
	CatalogFetch = 2 * time.Minute
	// ErrorSearchBytes is how much of a server's error message is searched for its
	// cause. Some servers repeat the whole request after it.
	ErrorSearchBytes = 2000
	// ErrorBytes is how much of a server's error message is shown; proxies answer
	// with whole web pages.
	ErrorBytes = 600

	// DeclaredTools is the most that Chat Completions accepts, and the lowest
	// such limit among the services.
	DeclaredTools = 128
	// SchemaNodes bounds a schema whose references are written out, which can
	// grow exponentially.
	SchemaNodes = 5000

	// OllamaWindow is the context that Ollama is asked for when it has less
	// loaded: its default of 4,096 tokens does not hold one large tool result.
	OllamaWindow = 32_768
	// ReplyTokens caps a reply where the service insists on a cap and the model's
	// own is unknown. It leaves room for thinking and a large file.
	ReplyTokens = 32_000

	// Adaptations is how many other forms of one request are tried. The strictest
	// known servers need five.
	Adaptations = 10
	// QuirkLife is how long a server's quirk is remembered, so that a server which has
	// been fixed gets unchanged requests again.
	QuirkLife = 30 * 24 * time.Hour
	// ArgumentLoopBytes is how much of a call's arguments must be one repeated passage
	// to count as a loop. A real file may repeat more than prose does.
	ArgumentLoopBytes = 32_000
)

// Bounds on pictures, in bytes before base64.
const (
	// PictureSide is what Anthropic takes in a request with many pictures. The other
	// services scale a larger one down themselves.
	PictureSide = 2000
	// PictureBytes is Anthropic's 5 MB of base64, the usual lowest limit.
	PictureBytes = 3_750_000
	// RequestPictures and RequestPictureBytes are Anthropic's too, and leave room
	// for text in its request of 32 MB.
	RequestPictures     = 100
	RequestPictureBytes = 21_000_000
	// PicturePixels is the most that is decoded for scaling, at four bytes each.
	PicturePixels = 8192 * 8192
	// ScaledPictureBytes bounds the scaled pictures that are kept for later requests.
	ScaledPictureBytes = 3 * RequestPictureBytes
)
