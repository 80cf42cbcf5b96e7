package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// deviation makes an account differ from a plain one in one way.
type deviation struct {
	path, how string
	apply     func(s *sandbox, name string)
}

func appending(text string) func(*sandbox, string) {
	return func(s *sandbox, name string) { s.write(name, s.read(name)+text) }
}

func writing(text string) func(*sandbox, string) {
	return func(s *sandbox, name string) { s.write(name, text) }
}

func withMode(mode os.FileMode) func(*sandbox, string) {
	return func(s *sandbox, name string) { must(s.t, os.Chmod(s.path(name), mode)) }
}

func replacing(create func(path string) error) func(*sandbox, string) {
	return func(s *sandbox, name string) {
		s.discard(name)
		must(s.t, create(s.path(name)))
	}
}

// linkedFrom moves a file or folder, and leaves a link to it.
func linkedFrom(place func(name string) string) func(*sandbox, string) {
	return func(s *sandbox, name string) {
		to := s.path(place(name))
		must(s.t, os.MkdirAll(filepath.Dir(to), 0o755))
		must(s.t, os.Rename(s.path(name), to))
		must(s.t, os.Symlink(to, s.path(name)))
	}
}

func deviations() (all []deviation) {
	add := func(paths []string, ways map[string]func(*sandbox, string)) {
		for _, path := range paths {
			for _, how := range slices.Sorted(maps.Keys(ways)) {
				all = append(all, deviation{path, how, ways[how]})
			}
		}
	}
	files := []string{"SCHEMA.md", "account.json", routingPath, storePath, ".claude/settings.json", "specialists/agents/bookkeeper.md", stateFolder + "/release.json"}
	folders := []string{"agents/admin", "specialists/agents", "specialists/agents-disabled"}
	add(slices.Concat(files, folders), map[string]func(*sandbox, string){
		"removed":        replacing(func(string) error { return nil }),
		"a FIFO":         replacing(func(path string) error { return syscall.Mkfifo(path, 0o644) }),
		"a dead link":    replacing(func(path string) error { return os.Symlink("nowhere", path) }),
		"a link inside":  linkedFrom(func(name string) string { return name + ".real" }),
		"a link outside": linkedFrom(func(name string) string { return "outside/" + name }),
	})
	add(files, map[string]func(*sandbox, string){
		"a folder": replacing(func(path string) error { return os.Mkdir(path, 0o755) }), "empty": writing(""),
		"private": withMode(0o600), "unreadable": withMode(0o200), "more prose": appending("\nOur note.\n"), "an open code block": appending("\n```\n"),
	})
	add(slices.Concat(folders, []string{"."}), map[string]func(*sandbox, string){
		"a new file": func(s *sandbox, name string) { s.write(name+"/welder.md", "---\ndescription: Joins metal.\n---\n") },
		"a leftover": func(s *sandbox, name string) { s.write(name+"/.sitedesk-tmp-1", "") },
	})
	return append(all,
		deviation{"SCHEMA.md", "another fence", appending("\n```allowed-top-level\nwelder.md\n```\n")},
		deviation{"account.json", "a bucket", writing(`{"buckets":[{"name":"bids"}]}`)},
		deviation{"account.json", "one plugin", writing(`{"enabledPlugins":["billing"]}`)},
		deviation{"account.json", "an unknown role", writing(`{"role":"clinet"}`)},
		deviation{routingPath, "a disabled specialist's line", appending("- **specialists:copywriter**: Writes.\n")},
		deviation{routingPath, "a reformatted line", appending("* __specialists:welder__: Joins metal.\n")},
		deviation{storePath, "one more", writing(`{"disabled":["copywriter.md","planner.md"]}`)},
		deviation{".claude", "closed", withMode(0o600)},
		deviation{".claude/settings.local.json", "hooks off", writing(`{"disableAllHooks":true}`)},
		deviation{".claude/sitedesk-sandbox", "on", writing("")},
	)
}

// A run gives an account the plan of an earlier one that is like it. An account
// that is nearly alike must still get what it would get in a run of its own.
func TestAccountsThatAreNearlyAlikeAreTreatedAsIfAlone(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := memorySandbox(t)
	// Plain accounts between the others keep the run looking for ones that are alike.
	var accounts []deviation
	for i, d := range deviations() {
		if i%8 == 0 {
			accounts = append(accounts, deviation{how: "plain"}, deviation{how: "plain"})
		}
		accounts = append(accounts, d)
	}
	s.discard("accounts")
	for i := range accounts {
		s.write(fmt.Sprintf("accounts/%03d/account.json", i), "{}\n")
		s.write(fmt.Sprintf("accounts/%03d/%s", i, storePath), `{"disabled":["copywriter.md"]}`+"\n")
		s.write(fmt.Sprintf("accounts/%03d/specialists/agents-disabled/copywriter.md", i), s.read(templateSpecialists+"copywriter.md"))
	}
	s.ok("upgrade", "accounts", "--platform", "platform")
	s.giveToTenant("accounts")
	plain := s.image("accounts")
	must(t, os.CopyFS(s.path("next"), os.DirFS(s.path("platform"))))
	s.swap("next/templates/account-schema/SCHEMA.md", ".git\tonly git writes here\n", ".git\tonly git writes here\nlogs\tthe platform writes them\n")
	s.swap("next/templates/specialists/agents/bookkeeper.md", "Report back", "Answer")

	deviate := func() {
		s.discard("outside")
		s.restore("accounts", plain)
		for i, d := range accounts {
			if d.apply != nil {
				d.apply(s, fmt.Sprintf("accounts/%03d/%s", i, d.path))
			}
		}
	}
	// Without root, a closed file can be neither compared nor removed.
	reopen := func() {
		for i, d := range accounts {
			if d.how == "closed" || d.how == "unreadable" {
				withMode(0o755)(s, fmt.Sprintf("accounts/%03d/%s", i, d.path))
			}
		}
	}
	results := func(args ...string) []json.RawMessage {
		var report struct{ Accounts []json.RawMessage }
		got := capture(t, s.command(append(args, "--json", "--jobs", "1")...))
		if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
			t.Fatal(err, got)
		}
		return report.Accounts
	}
	for _, args := range [][]string{
		reconcileAll(), {"reconcile", "--all", "accounts", "--platform", "next"},
		{"upgrade", "accounts", "--platform", "next", "--diff"}, {"upgrade", "accounts", "--platform", "next"},
	} {
		deviate()
		together := results(args...)
		reopen()
		want := s.image("accounts").settled()
		deviate()
		for i, d := range accounts {
			name := fmt.Sprintf("%03d", i)
			alone := results(slices.Concat(args, []string{"--exclude", "[^" + name[:1] + "]??", "--exclude", "?[^" + name[1:2] + "]?", "--exclude", "??[^" + name[2:] + "]"})...)
			if len(alone) != 1 || string(alone[0]) != string(together[i]) {
				t.Errorf("%v, with %s %s:\namong others %s\nalone %s", args, d.path, d.how, together[i], alone)
			}
		}
		reopen()
		ofRoot := func(name string) bool { return strings.HasPrefix(name, ".sitedesk") }
		if differences := want.without(ofRoot).differences(s.image("accounts").settled().without(ofRoot)); differences != "" {
			t.Errorf("%v writes otherwise in an account that is alone:\n%s", args, differences)
		}
	}
}
