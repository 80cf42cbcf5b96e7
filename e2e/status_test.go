package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestStatusAsksChrome(t *testing.T) {
	devTools := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/json/version" {
			http.NotFound(w, r)
		}
	}))
	defer devTools.Close()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()

	s := newSandbox(t)
	const degraded = "degraded — chrome not running"
	for address, want := range map[string]string{
		devTools.URL: "ok",
		"ws://" + devTools.Listener.Addr().String() + "/devtools/browser": "ok",
		other.URL:              degraded,
		silent.Addr().String(): degraded,
	} {
		if got := s.ok("status", brokenStore, "--chrome", address); !strings.Contains(got.stdout, "  personal-assistant: "+want+"\n") {
			t.Errorf("--chrome %s: %v", address, got)
		}
	}
}

func TestNamesStayOneValueOnOneLine(t *testing.T) {
	s := newSandbox(t)
	const account = "odd/a\" x=1\\\n\x1b[2Jé"
	s.write(account+"/SCHEMA.md", s.read(noFence, "SCHEMA.md"))
	s.write(account+"/stray\n  [finding] op=forged\\", "")
	got := s.ok("reconcile", "--all", "odd")
	want := `  [finding] op=stray account="a\" x=1\\\n\x1b[2Jé" path="stray\n  [finding] op=forged\\" message=`
	if !strings.Contains(got.stderr, "\n"+want) || !strings.Contains(got.stderr, `account="a\" x=1\\\n" kept=0`) {
		t.Errorf("want %s\ngot %v", want, got)
	}
	for _, args := range [][]string{{"status", "--all", "odd"}, {"history", "--all", "odd"}} {
		if got := s.ok(args...); !strings.Contains(got.stdout, "\n"+`a" x=1\\n\x1b[2Jé`+"\t") {
			t.Errorf("%s: %v", args[0], got)
		}
	}
}
