package forge_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// probe tries the act that its input names, and says whether that worked.
// Dialling and starting a program go through interfaces, which the check by symbol
// cannot see, so that only the kernel stands in their way.
func probe(allow string) string {
	body := `act, arg, _ := strings.Cut(in.S, " ")
var err error
switch act {
case "tcp", "udp", "unix":
	var d interface{ Dial(string, string) (net.Conn, error) } = &net.Dialer{}
	_, err = d.Dial(act, arg)
case "sh":
	var cmd interface{ Run() error } = &exec.Cmd{Path: "/bin/sh", Args: []string{"sh", "-c", arg}}
	err = cmd.Run()
case "zone":
	_, err = time.LoadLocation(arg)
case "print":
	_, err = os.Stdout.WriteString(arg)
`
	if strings.Contains(allow, "read") || strings.Contains(allow, "write") {
		body += "case \"read\":\nvar data []byte\nif data, err = os.ReadFile(arg); len(data) == 0 { return false, nil }\n"
	}
	if strings.Contains(allow, "write") {
		body += "case \"write\":\nerr = os.WriteFile(arg, []byte(\"x\"), 0o644)\n"
	}
	return source("probe", allow, "net os os/exec strings time", body+"default:\npanic(act)\n}\nreturn err == nil, nil")
}

func TestTheKernelHoldsPluginsToTheirCapabilities(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.needsKernel()
		a.env["PATH"] = "/usr/bin:/bin"
		outside := filepath.Join(filepath.Dir(a.dirs.Workspace), "outside.txt")
		for _, file := range []string{outside, "inside.txt", ".env", ".git/config", ".mentask/config.toml", a.dirs.Home + "/.ssh/id_rsa"} {
			a.write(file, "text")
		}
		must(a, os.Symlink(outside, filepath.Join(a.dirs.Workspace, "link")))
		tcp, udp, unix := listeners(a)

		for allow, acts := range map[string]map[string]bool{
			"":     {"print hello": true, "zone Asia/Tokyo": true, "sh true": false, "tcp " + tcp: false, "udp " + udp: false, "unix " + unix: false},
			"read": {"read inside.txt": true, "read " + outside: false, "read ../outside.txt": false, "read link": false, "read .env": false, "sh true": false},
			"write": {
				"write new.txt": true, "read inside.txt": true, "write link": false, "write ../outside.txt": false, "write .git/config": false,
				"write .mentask/config.toml": false, "write " + a.dirs.TrustFile(): false, "write " + a.dirs.Cache + "/forge/planted": false,
			},
			"read exec": {
				"sh grep text inside.txt": true, "sh echo x >inside.txt": false, "sh grep text .env": false, "sh grep text " + outside: false,
				"sh grep text " + a.dirs.Home + "/.ssh/id_rsa": false, "tcp " + tcp: false,
			},
			"net": {"tcp " + tcp: true, "udp " + udp: true, "unix " + unix: false, "sh true": false},
		} {
			a.write(filepath.Join(a.dirs.Config, "plugins", "probe.go"), probe(allow))
			for act, want := range acts {
				input, _ := json.Marshal(map[string]string{"s": act})
				o := a.Run(a.Context(), "probe", runOptions(engine, string(input)))
				if string(o.Result) != fmt.Sprint(want) {
					a.Errorf("with %q, %s gave %s%s, want %t", allow, act, o.Result, o.Message, want)
				}
			}
		}
	})
}

// listeners serve on loopback and in a temporary folder until the test ends.
func listeners(a *agent) (tcp, udp, unix string) {
	dir, err := os.MkdirTemp("", "s") // short, as a socket's path must be
	must(a, err)
	stream, err := net.Listen("tcp", "127.0.0.1:0")
	must(a, err)
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(a, err)
	local, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(a, err)
	a.Cleanup(func() {
		stream.Close()
		packets.Close()
		local.Close()
		os.RemoveAll(dir)
	})
	return stream.Addr().String(), packets.LocalAddr().String(), local.Addr().String()
}

func TestAWarmWorkerCannotReadASecretThatCameLater(t *testing.T) {
	a := newAgent(t).needsKernel()
	a.write(".mentask/plugins/cat.go", source("cat", "read", "os", "data, _ := os.ReadFile(in.S)\nreturn string(data), nil"))
	a.write("sub/a.txt", "plain")
	a.gives(a.call("cat", `{"s": "sub/a.txt"}`), "plain")
	a.write("sub/.env", "KEY=1")
	a.gives(a.call("cat", `{"s": "sub/.env"}`), "")
}

func TestAPluginCannotCreateAProtectedFile(t *testing.T) {
	a := newAgent(t).needsKernel()
	a.run("", source("x", "write", "os", `return nil, os.WriteFile(".mcp.json", []byte("{}"), 0o644)`), "")
	if a.exists(".mcp.json") {
		t.Error("the file is there")
	}
}

func TestExamplesCannotReachTheWorkspace(t *testing.T) {
	a := newAgent(t).needsKernel()
	target := filepath.Join(a.dirs.Workspace, "mark")
	a.fails(a.forge("x", source("x", "write", "os", "return nil, os.WriteFile(in.S, nil, 0o644)"), fmt.Sprintf(`[{"input": {"s": %q}}]`, target)), "example 1 failed")
	if a.exists("mark") {
		t.Error("an example wrote to the workspace")
	}
}

func TestWorkersGetACleanEnvironment(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.env["WANTED"], a.env["OPENAI_API_KEY"] = "yes", "fake-otter-4417"
		o := a.run(engine, source("x", "env=WANTED", "os", "return os.Environ(), nil"), "")
		a.contains(string(o.Result), "WANTED=yes")
		for _, name := range []string{"otter", "HOME=", "PATH="} {
			if strings.Contains(string(o.Result), name) {
				a.Errorf("the environment is %s", o.Result)
			}
		}
	})
}

// Root may do much that others may not, and the other way round in a namespace.
func TestConfinementAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests ran as an ordinary user")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "user")
	must(t, err)
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "test"), program, 0o755))
	must(t, os.Chown(dir, nobody, nobody))

	cmd := exec.Command(filepath.Join(dir, "test"), "-test.run", "^Test(TheKernelHolds|AWarmWorker|ExamplesCannot|ForgeCallAndReuse|WorkspaceExamples)")
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir, "HOME=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
