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

// shownQuestion is a question that has been sent to a chat.
type shownQuestion struct {
	// answers holds the answer of each button, in order.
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
	shown, labels := shownQuestion{answers: q.Options, takesText: true, text: q.Reason}, q.Options
	if !q.TakesText() {
		shown, labels = shownQuestion{answers: []string{"yes", "no"}, text: approvalText(q)}, []string{"Yes", "No"}
		if len(q.Always) > 0 {
			shown.answers, labels = append(shown.answers, "always"), append(labels, "Always")
		}
	}
	const room = 200 // for the answer, which is added later
	if shown.text = termtext.Reveal(shown.text); len(split(shown.text+strings.Repeat(".", room))) > 1 {
		v.upload(v.ctx, v.chatID, "question.txt", []byte(shown.text))
		shown.text = fmt.Sprintf("%.1000s\n… the file above has all of it.", shown.text)
	}
	params := &bot.SendMessageParams{ChatID: v.chatID, Text: cmp.Or(strings.TrimSpace(shown.text), "The agent asks for an answer.")}
	if len(labels) > 0 {
		var rows [][]models.InlineKeyboardButton
		for i, label := range labels { // a button carries at most 64 bytes, so it names its answer by number
			rows = append(rows, []models.InlineKeyboardButton{{Text: fmt.Sprintf("%.60s", termtext.Line(label)), CallbackData: fmt.Sprint(q.ID, ":", i)}})
		}
		params.ReplyMarkup = models.InlineKeyboardMarkup{InlineKeyboard: rows}
	}
	// Record it before sending it, since a button may be pressed before Telegram confirms
	// the message.
	v.remember(q.ID, shown)
	shown.message = v.send(v.ctx, params)
	v.remember(q.ID, shown)
	return nil
}

func (v *view) remember(question string, shown shownQuestion) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.questions[question] = shown
}

// approvalText describes the call that the gate asks about.
func approvalText(q hub.Question) string {
	text := fmt.Sprintf("Allow %s? It %s.", q.Tool, q.Reason)
	add := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			text += "\n" + label + joined
		}
	}
	if q.TrustsFolder {
		text += "\nA yes also trusts the folder."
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

// markAnswered replaces a question's buttons with its answer, which may have come from
// another front end.
func (v *view) markAnswered(question, answer string) {
	v.mu.Lock()
	shown := v.questions[question]
	delete(v.questions, question)
	v.mu.Unlock()
	if shown.message != 0 {
		v.edit(v.ctx, v.chatID, shown.message, fmt.Sprintf("%s\n\nAnswer: %.80s", shown.text, cmp.Or(answer, "none")))
	}
}

// openQuestion returns the id of a waiting question that takes any text, or "".
func (v *view) openQuestion() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id, shown := range v.questions {
		if shown.takesText {
			return id
		}
	}
	return ""
}

// handlePress answers a question with the pressed button, and returns an alert for the
// user if it cannot. It looks only among that user's own questions.
func (b *Bot) handlePress(press *models.CallbackQuery) string {
	const notYours = "This question is not yours, or has been answered."
	if press.Message.Message == nil {
		return notYours
	}
	c := b.chats[member{press.Message.Message.Chat.ID, press.From.ID}]
	if who, _ := b.people.ByTelegram(press.From.ID); c == nil || c.view == nil || who != c.who {
		return notYours
	}
	question, number, _ := strings.Cut(press.Data, ":")
	c.view.mu.Lock()
	answers := c.view.questions[question].answers
	c.view.mu.Unlock()
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(answers) || c.view.conversation.Answer(question, hub.Reply{Answer: answers[i]}) != nil {
		return notYours
	}
	return ""
}
