package telegram

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

const testToken = "123456:only-for-these-tests"

// object is JSON of the Bot API.
type object = map[string]any

// sent is a message of the bot's, as it stands now.
type sent struct {
	chat           int64
	text, file     string
	buttons        []string
	number, edited int
}

// strictAPI is a Bot API that holds the bot to the documented rules.
type strictAPI struct {
	t *testing.T

	mu       sync.Mutex
	changed  chan struct{}
	updates  []object
	messages []sent
	alerts   []string
	polling  bool
	// limitNext makes the next sendMessage a 429. Until limitedUntil, another is a fault.
	limitNext    bool
	limitedUntil time.Time
}

// change runs f under the lock, and wakes whoever waits.
func (a *strictAPI) change(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
	close(a.changed)
	a.changed = make(chan struct{})
}

// await returns true once ok, which runs under the lock, holds.
func (a *strictAPI) await(giveUp <-chan struct{}, ok func() bool) bool {
	for {
		a.mu.Lock()
		holds, changed := ok(), a.changed
		a.mu.Unlock()
		if holds {
			return true
		}
		select {
		case <-changed:
		case <-giveUp:
			return false
		}
	}
}

func (a *strictAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/file/bot"+testToken+"/documents/notes" {
		fmt.Fprint(w, "buy quinces")
		return
	}
	answer := func(body object) { _ = json.NewEncoder(w).Encode(body) }
	refuse := func(code int, why string, parameters object) {
		w.WriteHeader(code)
		answer(object{"ok": false, "error_code": code, "description": why, "parameters": parameters})
	}
	method, ok := strings.CutPrefix(r.URL.Path, "/bot"+testToken+"/")
	if !ok {
		refuse(http.StatusUnauthorized, "Unauthorized", nil)
		return
	}
	var result any
	var err error
	var limited bool
	if method == "getUpdates" {
		result, err = a.poll(r)
	} else {
		a.change(func() {
			if limited = a.limitNext && method == "sendMessage"; limited {
				a.limitNext, a.limitedUntil = false, time.Now().Add(time.Second)
			} else {
				result, err = a.call(method, r)
			}
		})
	}
	switch {
	case limited:
		refuse(http.StatusTooManyRequests, "Too Many Requests", object{"retry_after": 1})
	case err != nil:
		if r.Context().Err() == nil {
			a.t.Errorf("%s: %v", method, err)
		}
		refuse(http.StatusBadRequest, err.Error(), nil)
	default:
		answer(object{"ok": true, "result": result})
	}
}

func (a *strictAPI) poll(r *http.Request) (updates []object, err error) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client has gone
	a.change(func() {
		if a.polling {
			err = errors.New("two requests poll at once")
		}
		a.polling = true
	})
	defer a.change(func() { a.polling = false })
	a.await(r.Context().Done(), func() bool {
		updates = slices.Clone(a.updates[min(max(offset-1, 0), len(a.updates)):])
		return len(updates) > 0
	})
	return updates, err
}

func (a *strictAPI) call(method string, r *http.Request) (any, error) {
	switch method {
	case "getMe":
		return object{"id": 123456, "is_bot": true, "first_name": "bot"}, nil
	case "getFile":
		return object{"file_id": r.FormValue("file_id"), "file_path": "documents/" + r.FormValue("file_id")}, nil
	case "answerCallbackQuery":
		a.alerts = append(a.alerts, r.FormValue("text"))
		return true, nil
	}
	m, err := parseMessage(method, r)
	switch number, _ := strconv.Atoi(r.FormValue("message_id")); {
	case err != nil:
		return nil, err
	case method == "sendMessage" && time.Now().Before(a.limitedUntil):
		return nil, errors.New("retry_after was not waited for")
	case method == "sendMessage" || method == "sendDocument":
		m.number = len(a.messages) + 1
		a.messages = append(a.messages, m)
	case method != "editMessageText":
		return nil, errors.New("there is no such method")
	case number < 1 || number > len(a.messages) || a.messages[number-1].chat != m.chat:
		return nil, errors.New("message to edit not found")
	case a.messages[number-1].text == m.text:
		return nil, errors.New("message is not modified")
	default:
		m.number, m.edited = number, a.messages[number-1].edited+1
		a.messages[number-1] = m
	}
	return object{"message_id": m.number, "date": 1, "chat": object{"id": m.chat}}, nil
}

func parseMessage(method string, r *http.Request) (m sent, err error) {
	if m.chat, err = strconv.ParseInt(r.FormValue("chat_id"), 10, 64); err != nil {
		return m, err
	}
	if method == "sendDocument" {
		file, header, err := r.FormFile("document")
		if err != nil {
			return m, err
		}
		data, err := io.ReadAll(file)
		m.text, m.file = string(data), header.Filename
		return m, err
	}
	if m.text = r.FormValue("text"); strings.TrimSpace(m.text) == "" || len(utf16.Encode([]rune(m.text))) > 4096 {
		return m, fmt.Errorf("a text of %d bytes is empty or too long", len(m.text))
	}
	if r.FormValue("parse_mode") != "" || !strings.Contains(r.FormValue("link_preview_options"), `"is_disabled":true`) {
		return m, errors.New("the text would be read as markup, or its links fetched")
	}
	var markup struct {
		Rows [][]struct {
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	if text := r.FormValue("reply_markup"); text != "" {
		err = json.Unmarshal([]byte(text), &markup)
	}
	for _, button := range slices.Concat(markup.Rows...) {
		if m.buttons = append(m.buttons, button.Data); button.Data == "" || len(button.Data) > 64 {
			err = errors.New("BUTTON_DATA_INVALID")
		}
	}
	return m, err
}
