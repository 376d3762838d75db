// Package picture knows which pictures can be sent to a model.
package picture

// Supported reports whether every service takes pictures of this media type. Take
// the type from the content: a service rejects a request with a mislabelled one.
func Supported(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}
