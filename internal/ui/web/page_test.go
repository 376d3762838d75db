package web_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
)

func TestPageTakesATurnAnApprovalAndAnUndo(t *testing.T) {
	needBrowser(t)
	s := newDemoSite(t)
	p := openTab(s)
	p.inspect("welcome")
	p.choose("What is in this folder?")
	p.see(".markdown td", "Unix seconds")
	p.see(".markdown .k", "return")
	p.see(".meters", "$0.00")
	p.see(".meters", "Context")
	p.gone(".working", "")
	p.press(".call summary", "eu-01.csv", enter)
	p.see(".output", "time,user,action")
	p.inspect("reply")

	p.say("Write a README for the data.")
	p.see(".question .added", "# Events")
	p.see(".plan", "Plan 1/2")
	p.keys(enter) // a stray key allows nothing
	p.inspect("approval")
	p.choose("Allow")
	p.see(".markdown", "To take it back")
	p.see("header button", "1 file")
	p.choose("Changes")
	p.see("dialog .added", "# Events")
	p.inspect("changes")

	mine := s.read("README.md") + "Mine.\n"
	s.write("README.md", mine)
	p.choose("Undo the latest")
	p.see("dialog .added", "Mine.")
	p.inspect("conflict")
	p.choose("Overwrite")
	p.see(".notice", "The undo removed README.md")
	if got := s.read("README.md"); got != "" {
		t.Errorf("after the undo: %q", got)
	}
	p.say("/redo")
	p.press("dialog button", "Redo", enter)
	p.see(".notice", "The redo restored README.md")
	if got := s.read("README.md"); got != mine {
		t.Errorf("after the redo: %q", got)
	}

	p.press("#prompt", "", "/")
	p.see("[role=option]", "/normalize_events")
	p.inspect("commands")
	p.press("input[type=search]", "", "README")
	p.gone(".conversations a", "Merge events")
	p.see(".conversations a", "What is in this folder?")
	p.do(chromedp.EmulateViewport(380, 800))
	p.choose("Menu")
	p.inspect("menu")
}

func TestPageShowsTheToolboxTrustAndUsage(t *testing.T) {
	needBrowser(t)
	s := newDemoSite(t)
	p := openTab(s)
	p.choose("Forge a tool")
	p.see(".question .source", "func Run")
	p.inspect("forge")
	p.choose("Allow")
	p.see(".markdown .code", `"login"`)

	p.press("nav a", "Toolbox", enter)
	p.see(".card", "count_actions")
	p.inspect("toolbox")
	p.press(".card", "normalize_events", enter)
	p.see(".template", "deduplicated and in UTC")
	p.see(".legend", "The same job without it")
	p.inspect("plugin")
	p.choose("Run the examples")
	p.see("p", "examples passed")
	p.choose("Version 1")
	p.see(".diff .added", "func Run")
	p.inspect("source")
	p.press("[name=pattern]", "", "events/us-01.csv")
	p.press("[name=output]", "", "one.csv")
	p.inspect("form")
	p.press("form button", "Run", enter)
	p.choose("Allow")
	p.see(".output", `"rows":40`)
	p.inspect("run")
	if s.read("one.csv") == "" {
		t.Error("the form ran nothing")
	}

	const source = ".mentask/plugins/normalize_events/tool.go"
	s.write(source, s.read(source)+"\n// Hidden: \u202e\n")
	p.press("nav a", "Trust", enter)
	p.see(".diff .added", "Hidden: ‹U+202E›")
	p.inspect("trust")
	p.choose("Approve plugin normalize_events")
	p.see("p", "Nothing awaits approval")
	p.choose("Revoke routine normalize_events")
	p.see("button", "Approve routine normalize_events")

	p.press("nav a", "Usage", enter)
	p.see(".legend", "demo:scripted")
	p.inspect("usage")
}

func TestPageSteersQueuesStopsAndAnswers(t *testing.T) {
	needBrowser(t)
	s := newSite(t, `
		expect Quince
		call ask_user {"question":"Which colour?","options":["Red","Green"]}
		expect (?s)Green.*be brief
		say "<img src=x onerror=alert(1)> ![cat](http://127.0.0.1:1/cat.png) [run](javascript:alert(1))"
		expect afterwards
		say Thinking
		hang`)
	p := openTab(s)
	s.write("notes.txt", "Quince")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{filepath.Join(s.dirs.Workspace, "notes.txt")}))
	p.see(".chip", "notes.txt")
	p.press("select", "Ask first", "A")
	p.say("<b>paint</b>")
	p.see(".prompt", "<b>paint</b>notes.txt")
	p.see(".question", "Which colour?")
	p.until(`document.querySelector("[aria-label=Mode]").value === "auto"`)
	p.say("be brief")
	p.see(".waiting li", "steering")
	p.press("#prompt", "", "afterwards")
	p.choose("Queue")
	p.see(".waiting li", "queuedafterwards")
	p.inspect("question")
	p.choose("Green")
	p.see(".markdown:not(.plain)", "<img src=x onerror=alert(1)>")
	p.see(".markdown", "Thinking")
	if eval[bool](p, `Boolean(document.querySelector(".log :is(img, a[href^=javascript], .prompt b)"))`) {
		t.Error("text became markup")
	}
	p.press("#prompt", "", "never sent")
	p.choose("Queue")
	p.see(".waiting li", "never sent")
	p.choose("Stop")
	p.see(".notice", "Stopped.")
	p.until(`document.getElementById("prompt").value === "never sent"`)
}

func TestPageSaysWhenItIsEmptyOfflineOrSignedOut(t *testing.T) {
	needBrowser(t)
	s := newSite(t, "say Before.\nsay After.")
	p := openTab(s)
	p.see(".reminder", "not trusted")
	p.inspect("untrusted")
	p.choose("Add a device")
	p.see("dialog pre", "/login?code=")
	p.inspect("device")
	p.choose("Close")
	p.choose("Review")
	p.choose("Trust this folder")
	p.gone(".badge", "not trusted")
	p.press("nav a", "Toolbox", enter)
	p.see(".state", "No tools yet")
	p.inspect("empty")
	p.press("nav a", "Usage", enter)
	p.see(".state", "No requests")
	eval[string](p, `location.hash = "#/c/lost"`)
	p.see(".problem", "no conversation")
	p.inspect("error")

	p.press("nav a", "New conversation", enter)
	p.see("h2", "What should we work on?")
	p.say("one")
	p.see(".markdown", "Before.")
	p.gone(".working", "")
	s.listen = strings.TrimPrefix(s.server.URL(), "http://")
	s.stop()
	p.see("#banner", "Offline")
	p.press("#prompt", "", "two"+enter)
	p.see(".problem", "cannot be reached")
	p.inspect("offline")
	s.start()
	p.gone("#banner", "")
	p.say("") // the draft is still there
	p.see(".markdown", "After.")
	if got := eval[string](p, `[...document.querySelectorAll(".prompt, .markdown")].map((e) => e.textContent.trim()).join()`); got != "You: one,Before.,You: two,After." {
		t.Errorf("after a restart: %s", got)
	}

	s.must(principals.Open(s.dirs).Remove("owner"))
	p.see("#banner", "signed out")
	p.do(chromedp.Reload())
	p.see("h1", "Not signed in")
	p.inspect("signed-out")
}

func TestPageOpensALongConversationAtItsEnd(t *testing.T) {
	needBrowser(t)
	s := newSite(t, "")
	s.storeTurns(limits.PageTurns + 5)
	p := openTab(s)
	p.press(".conversations a", "go on", enter)
	p.until(find(".markdown strong", "Reply 30") + `?.getBoundingClientRect().top < innerHeight`)
	p.gone(".markdown", "Reply 5 ")
	p.choose("Show earlier turns")
	p.until(`document.querySelectorAll(".markdown strong").length === 30`)
	p.gone("button", "Show earlier turns")
}
