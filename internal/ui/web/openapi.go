package web

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// object is a part of the OpenAPI document.
type object = map[string]any

// describe builds the OpenAPI document from the routes.
func (s *Server) describe(request, none) (object, error) {
	paths := map[string]object{}
	for _, r := range s.routes() {
		operation, err := r.operation()
		if err != nil {
			return nil, err
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "mentask", "version": "1"}, "servers": []object{{"url": apiPrefix}}, "paths": paths,
		"security": []object{{"token": []string{}}, {"cookie": []string{}}},
		"components": object{"securitySchemes": object{
			"token":  object{"type": "http", "scheme": "bearer"},
			"cookie": object{"type": "apiKey", "in": "cookie", "name": s.access.cookieName},
		}},
	}, nil
}

func (r route) operation() (operation object, err error) {
	content := func(t reflect.Type) object {
		if t == nil {
			return object{"text/event-stream": object{}}
		}
		if t == reflect.TypeFor[fileBytes]() {
			return object{"application/octet-stream": object{}}
		}
		schema, failure := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
			reflect.TypeFor[json.RawMessage](): {},
		}})
		if failure != nil {
			err = failure
		}
		return object{"application/json": object{"schema": schema}}
	}
	parameters := []object{}
	for segment := range strings.SplitSeq(r.path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment {
			parameters = append(parameters, object{"name": name, "in": "path", "required": true, "schema": object{"type": "string"}})
		}
	}
	for _, name := range r.query {
		parameters = append(parameters, object{"name": name, "in": "query", "schema": object{"type": "string"}})
	}
	operation = object{"summary": r.summary, "parameters": parameters, "responses": object{
		strconv.Itoa(r.status): object{"description": "Done", "content": content(r.out)},
		"default":              object{"description": "Why not", "content": content(reflect.TypeFor[errorBody]())},
	}}
	if r.in != nil && r.in != reflect.TypeFor[none]() {
		operation["requestBody"] = object{"content": content(r.in)}
	}
	return operation, err
}
