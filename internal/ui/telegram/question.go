package telegram

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// asked is a question that a chat has been shown.
type asked struct {
	// answers are those of its buttons, in order.
	answers []string
	// takesText is set for the model's own question.
	takesText bool
	message   int
	text      string
}

// ask shows a question with a button for each answer. What does not fit in the
// message goes before it as a file, so that nothing is approved unseen.
func (v *view) ask(data []byte) error {
	var q hub.Question
	if err := json.Unmarshal(data, &q); err != nil {
		return err
	}
	a, labels := asked{answers: q.Options, takesText: true, text: q.Reason}, q.Options
	if q.Tool != hub.AskUserTool || q.Call != "" {
		a, labels = asked{answers: []string{"yes", "no"}, text: describe(q)}, []string{"Yes", "No"}
		if len(q.Always) > 0 {
			a.answers, labels = append(a.answers, "always"), append(labels, "Always")
		}
	}
	const room = 200 // for the answer, which is added later
	if a.text = termtext.Reveal(a.text); len(split(a.text+strings.Repeat(".", room))) > 1 {
		v.upload(v.ctx, v.seat.chat, "question.txt", []byte(a.text))
		a.text = fmt.Sprintf("%.1000s\n… the file above has all of it.", a.text)
	}
	params := &bot.SendMessageParams{ChatID: v.seat.chat, Text: cmp.Or(strings.TrimSpace(a.text), "The agent asks for an answer.")}
	if len(labels) > 0 {
		var rows [][]models.InlineKeyboardButton
		for i, label := range labels { // a button carries at most 64 bytes, so it names its answer by number
			rows = append(rows, []models.InlineKeyboardButton{{Text: fmt.Sprintf("%.60s", termtext.Line(label)), CallbackData: fmt.Sprint(q.ID, ":", i)}})
		}
		params.ReplyMarkup = models.InlineKeyboardMarkup{InlineKeyboard: rows}
	}
	// It is on record before it is sent, since the press may come before Telegram's reply.
	v.remember(q.ID, a)
	a.message = v.send(v.ctx, params)
	v.remember(q.ID, a)
	return nil
}

func (v *view) remember(question string, a asked) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.asked[question] = a
}

// describe is the gate's account of a call.
func describe(q hub.Question) string {
	text := fmt.Sprintf("Allow %s? It %s.", q.Tool, q.Reason)
	add := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			text += "\n" + label + joined
		}
	}
	if q.TrustsFolder {
		add("A yes also trusts ", "the folder.")
	}
	add("Always would allow: ", q.Always...)
	add("Can: ", q.Capabilities...)
	add("Reads: ", q.Reads...)
	add("Writes: ", q.Writes...)
	add("Reaches: ", q.Hosts...)
	add("\n", q.Command)
	add("\n", q.Source)
	add("\n", q.Diff)
	return text
}

// answered takes a question's buttons away, wherever it was answered.
func (v *view) answered(question, answer string) {
	v.mu.Lock()
	a := v.asked[question]
	delete(v.asked, question)
	v.mu.Unlock()
	if a.message != 0 {
		v.edit(v.ctx, v.seat.chat, a.message, fmt.Sprintf("%s\n\nAnswer: %.80s", a.text, cmp.Or(answer, "none")))
	}
}

// openQuestion returns the id of a waiting question that takes any text, or "".
func (v *view) openQuestion() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id, a := range v.asked {
		if a.takesText {
			return id
		}
	}
	return ""
}

// pressed acts on a button, and returns what to tell whoever pressed it. It looks
// only among that person's own questions.
func (b *Bot) pressed(press *models.CallbackQuery) string {
	const notYours = "This question is not yours, or has been answered."
	if press.Message.Message == nil {
		return notYours
	}
	c := b.chats[seat{press.Message.Message.Chat.ID, press.From.ID}]
	if who, _ := b.people.ByTelegram(press.From.ID); c == nil || c.view == nil || who != c.who {
		return notYours
	}
	question, number, _ := strings.Cut(press.Data, ":")
	c.view.mu.Lock()
	answers := c.view.asked[question].answers
	c.view.mu.Unlock()
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(answers) || c.view.conversation.Answer(question, hub.Reply{Answer: answers[i]}) != nil {
		return notYours
	}
	return ""
}
