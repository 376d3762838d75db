package web_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of each screen in this `folder`")

// tab is a real browser's, signed in as the owner.
type tab struct {
	*site
	ctx context.Context
}

func needBrowser(t testing.TB) (path string) {
	path, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("this needs Debian's chromium, which .ci/run installs, and is not short")
	}
	return path
}

func openTab(s *site) *tab {
	// Chromium's own sandbox cannot start as root or in most containers, and it loads only our page.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(needBrowser(s)), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Env("HOME="+s.TempDir(), "XDG_CONFIG_HOME=", "XDG_CACHE_HOME="), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	t := &tab{s, ctx}
	s.Cleanup(func() { closeTab(); stop() })
	s.must(chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	t.do(chromedp.Navigate(s.server.NewLink()))
	t.see("h2", "What should we work on?")
	eval[bool](t, `window.faults = []
		addEventListener("error", (e) => faults.push(e.message))
		addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)))
		addEventListener("securitypolicyviolation", (e) => faults.push(e.violatedDirective + " " + e.blockedURI))
		true`)
	s.Cleanup(func() {
		if faults := eval[[]string](t, "window.faults ?? []"); len(faults) > 0 {
			s.Errorf("the page's faults: %q", faults)
		}
	})
	return t
}

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	t.must(chromedp.Do(ctx, steps...))
}

func eval[T any](t *tab, script string) T {
	t.Helper()
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	t.must(err)
	return value
}

func (t *tab) until(condition string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](t, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never true: %s\nThe page says:\n%s", condition, eval[string](t, "document.body.innerText"))
		}
	}
}

// find is an expression for the last visible element that has text in it or in its label.
func find(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].findLast((e) => e.checkVisibility() && (e.textContent + (e.ariaLabel ?? "")).includes(%q))`, selector, text)
}

func (t *tab) see(selector, text string) {
	t.Helper()
	t.until(find(selector, text))
}

func (t *tab) gone(selector, text string) {
	t.Helper()
	t.until("!" + find(selector, text))
}

// press focuses an element and presses keys, so whatever a test does works by keyboard.
func (t *tab) press(selector, text, keys string) {
	t.Helper()
	t.until(`((e) => e && e.tabIndex >= 0 && (e.focus(), document.activeElement === e))(` + find(selector, text) + `)`)
	t.keys(keys)
}

// keys types text. Chromedp's own Enter would add a new line even where the page prevents that.
func (t *tab) keys(text string) {
	t.Helper()
	text, enters := strings.CutSuffix(text, enter)
	t.do(chromedp.KeyEvent(text))
	if enters {
		_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Text: enter, WindowsVirtualKeyCode: '\r'})
		t.must(err)
	}
}

const enter = "\r"

func (t *tab) choose(label string) {
	t.Helper()
	t.press("button, a, summary", label, enter)
}

func (t *tab) say(text string) {
	t.Helper()
	t.press("#prompt", "", text+enter)
	t.until(`!document.getElementById("prompt").value`)
}

// inspect checks the screen at both sizes and in both themes, with axe-core and for
// anything wider than the screen. Without MENTASK_AXE, the path of axe.min.js, it
// checks only the second.
func (t *tab) inspect(name string) {
	t.Helper()
	t.until(`!document.querySelector(".loading, .source.plain, .markdown.plain")`)
	if path := os.Getenv("MENTASK_AXE"); path == "" {
		t.Log(name, "is not checked with axe-core, which .ci/run installs")
	} else if !eval[bool](t, "'axe' in window") {
		script, err := os.ReadFile(path)
		t.must(err)
		eval[bool](t, string(script)+";true")
	}
	for _, width := range []int64{380, 1280} {
		for _, theme := range []string{"dark", "light"} {
			t.do(chromedp.EmulateViewport(width, 800))
			_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
			t.must(err)
			view := fmt.Sprint(name, "-", width, "-", theme)
			for _, fault := range eval[[]string](t, inspection) {
				t.Errorf("%s: %s", view, fault)
			}
			if *screenshots != "" {
				picture, err := chromedp.Run(t.ctx, chromedp.CaptureScreenshot())
				t.must(err)
				t.must(os.WriteFile(filepath.Join(*screenshots, view+".png"), picture, 0o666))
			}
		}
	}
}

const inspection = `(async () => {
	await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))
	const wide = [...document.querySelectorAll("html, .scroller, dialog")].filter((e) => e.scrollWidth > e.clientWidth)
	const { violations = [] } = await window.axe?.run({ resultTypes: ["violations"], preload: false }) ?? {}
	return [
		...wide.map((e) => e.tagName + " scrolls sideways"),
		...violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary),
	]
})()`
