package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const (
	classesFile  = noFence + "/.claude/settings-classes.md"
	defaultsFile = noFence + "/.claude/agent-settings.defaults.yml"
	settingsFile = noFence + "/.claude/agent-settings.yml"
)

// settings runs a settings command on the first sample account.
func (s *sandbox) settings(code int, args ...string) outcome {
	s.t.Helper()
	return s.expect(code, append([]string{"settings", "--account", noFence}, args...)...)
}

// classedKey is a key of the large contract, with a value other than its default.
type classedKey struct{ key, class, other string }

// largeContract gives the first sample account 140 keys, one to four deep, with
// prose tables around them, and a settings file that is mostly comments.
func (s *sandbox) largeContract() (keys []classedKey) {
	types := [][2]string{{"false", "true"}, {"0", "12"}, {`""`, "some text"}, {"[]", "[a, b]"}, {"null", "0.5"}}
	var rows, defaults, values strings.Builder
	counts := map[string]int{}
	for group := range 20 {
		var prefix, indent string
		for _, name := range []string{fmt.Sprint("group", group), "inner", "deep"}[:group%4] {
			fmt.Fprintf(&defaults, "%s%s:\n", indent, name)
			fmt.Fprintf(&values, "\n%s%s:\n", indent, name)
			prefix, indent = prefix+name+".", indent+"  "
		}
		for i := range 7 {
			name, typ := fmt.Sprint("key", len(keys)), types[len(keys)%len(types)]
			k := classedKey{prefix + name, string("ABC"[len(keys)%3]), typ[1]}
			keys = append(keys, k)
			counts[k.class]++
			fmt.Fprintf(&rows, "| `%s` | %s | `%s` | the reason for %s, in the words of one sentence |\n", k.key, k.class, typ[0], name)
			comment := strings.Repeat(indent+"# What this setting does, which values it takes, and when to change it.\n", 3)
			fmt.Fprintf(&defaults, "%s%s%s: %s\n", comment, indent, name, typ[0])
			values.WriteString(comment)
			if i%2 == 0 {
				fmt.Fprintf(&values, "%s%s: %s\n", indent, name, typ[0])
			}
		}
	}
	prose := "\n| Term | Meaning |\n|---|---|\n" + strings.Repeat("| `word` | a table that classes nothing |\n", 20) + "\n"
	s.write(classesFile, fmt.Sprintf("# Classes\n%s| Class | Keys |\n|---|---|\n| A — preference | %d |\n| B — consent | %d |\n| C — guarded | %d |\n| **Total** | **%d** |\n\n"+
		"| Key | Class | Default | Reason |\n|---|---|---|---|\n%s%[1]s", prose, counts["A"], counts["B"], counts["C"], len(keys), rows.String()))
	s.write(defaultsFile, defaults.String())
	s.write(settingsFile, values.String())
	return keys
}

func TestEveryKeyOfALargeContractObeysItsClass(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newSandbox(t)
	keys := s.largeContract()
	s.settings(0, "lint")
	s.write("before.yml", s.read(settingsFile))
	s.untouched(noFence, func() {
		for _, k := range keys {
			reason := "the reason for " + k.key[strings.LastIndexByte(k.key, '.')+1:] + ","
			var refusal outcome
			switch k.class {
			case "A":
				s.settings(4, "set", k.key+"x", k.other)
				continue
			case "B":
				refusal = s.settings(5, "set", k.key, k.other)
			case "C":
				refusal = s.settings(4, "set", k.key, k.other, "--consent", "yes")
			}
			if !strings.Contains(refusal.stderr, reason) {
				t.Errorf("%s: no reason in %v", k.key, refusal)
			}
		}
	})
	for _, k := range keys {
		switch k.class {
		case "A":
			s.settings(0, "set", k.key, k.other)
		case "B":
			s.settings(5, "set", k.key, k.other)
			s.settings(0, "set", k.key, k.other, "--consent", "yes")
			s.settings(0, "set", k.key, k.other)
		}
	}
	listed := map[string][]string{}
	for line := range strings.Lines(s.settings(0, "list").stdout) {
		cells := strings.Split(line, "\t")
		listed[cells[0]] = cells
	}
	for _, k := range keys {
		cells := listed[k.key]
		if len(cells) != 6 || cells[1] != k.class || (cells[2] == k.other) != (k.class != "C") || strings.HasPrefix(cells[4], "yes") != (k.class == "B") {
			t.Errorf("%+v is listed as %q", k, cells)
		}
	}
	s.settings(0, "check", "before.yml", settingsFile)
}

// scalarLeaves calls visit for each scalar that a path of map keys leads to.
func scalarLeaves(n *yaml.Node, prefix string, visit func(key string, n *yaml.Node)) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		key, value := prefix+n.Content[i].Value, n.Content[i+1]
		if value.Kind == yaml.ScalarNode {
			visit(key, value)
		}
		scalarLeaves(value, key+".", visit)
	}
}

var savedSettings = map[string]func(string) string{
	"LF":   func(s string) string { return s },
	"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"mark": func(s string) string { return "\ufeff" + s },
}

func TestSetChangesOnlyTheValueInARealFile(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for _, path := range corpus(t, "yaml") {
		raw, err := os.ReadFile(path)
		must(t, err)
		var doc yaml.Node
		must(t, yaml.Unmarshal(raw, &doc))
		s := newSandbox(t)
		s.write(defaultsFile, string(raw))
		rows := ""
		scalarLeaves(doc.Content[0], "", func(key string, _ *yaml.Node) { rows += "| `" + key + "` | A | | |\n" })
		s.write(classesFile, rows)
		for form, save := range savedSettings {
			s.write(settingsFile, save(string(raw)))
			lines := strings.Split(string(raw), "\n")
			scalarLeaves(doc.Content[0], "", func(key string, n *yaml.Node) {
				value := map[string]string{"!!bool": fmt.Sprint(n.Value != "true"), "!!int": "77", "!!float": "7.25", "!!str": "other"}[n.ShortTag()]
				line, at := lines[n.Line-1], n.Column-1
				if n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 {
					at++
				}
				lines[n.Line-1] = line[:at] + value + line[at+len(n.Value):]
				s.settings(0, "set", key, value)
				if s.read(settingsFile) != save(strings.Join(lines, "\n")) {
					t.Fatalf("%s, %s: other bytes changed than those of line %d", form, key, n.Line)
				}
			})
		}
		s.write(settingsFile, string(raw))
		scalarLeaves(doc.Content[0], "", func(key string, _ *yaml.Node) { s.settings(0, "unset", key) })
		left := s.read(settingsFile)
		if strings.Count(left, "#") != strings.Count(string(raw), "#") {
			t.Errorf("%s: unset lost a comment:\n%s", path, left)
		}
		scalarLeaves(doc.Content[0], "", func(key string, _ *yaml.Node) {
			if got := s.settings(0, "get", key, "--json").stdout; !strings.Contains(got, `"source":"default"`) {
				t.Errorf("%s: after unset: %s", path, got)
			}
		})
	}
}

func TestSetChangesOnlyTheValueInEveryStyle(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write(classesFile, "| `m` | A |\n| `t` | A |\n")
	s.write(defaultsFile, "m: {a: 0, b: '', c: {d: false}}\nt: {literal: '', folded: ''}\n")
	const file = "# head\nm: { a:  1, b: 'old',\n  c: {d: false} } # m\n\nt:\n  literal: | # l\n    one\n    two\n\n  folded: >-\n    three\n  # tail"
	for form, save := range savedSettings {
		want := file
		s.write(settingsFile, save(want))
		for _, c := range []struct{ key, value, from, to string }{
			{"m.a", "25", "1,", "25,"},
			{"m.b", "it's, }", "old", "it''s, }"},
			{"m.c.d", "true", "false", "true"},
			{"t.literal", "a: 1\n# b\n", "one\n    two", "a: 1\n    # b"},
			{"t.folded", "four", "three", "four"},
		} {
			s.settings(0, "set", c.key, c.value)
			if want = strings.Replace(want, c.from, c.to, 1); s.read(settingsFile) != save(want) {
				t.Fatalf("%s, %s:\n got %q\nwant %q", form, c.key, s.read(settingsFile), save(want))
			}
			if got := s.settings(0, "get", c.key).stdout; got != strings.TrimSuffix(c.value, "\n")+"\n" {
				t.Errorf("%s, %s reads back as %q", form, c.key, got)
			}
		}
		s.write(settingsFile, save(""))
		s.settings(0, "set", "m.c.d", "true")
		if strings.TrimPrefix(s.read(settingsFile), save("")) != "m:\n  c:\n    d: true\n" {
			t.Errorf("%s, empty: %q", form, s.read(settingsFile))
		}
	}
}

func TestSimultaneousSetsLoseNoUpdate(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	keys := slices.DeleteFunc(s.largeContract(), func(k classedKey) bool { return k.class == "C" })[:16]
	var running []*exec.Cmd
	for _, k := range keys {
		cmd := s.command("settings", "set", k.key, k.other, "--consent", "yes", "--account", noFence, "--lock-timeout", "1m")
		must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		must(t, cmd.Wait())
	}
	for _, k := range keys {
		if got := s.settings(0, "set", k.key, k.other).stdout; !strings.Contains(got, "is already") {
			t.Errorf("lost: %s", got)
		}
	}
}

func TestSetWaitsForTheAccountsLock(t *testing.T) {
	s := newSandbox(t)
	k := s.largeContract()[0]
	dir, err := os.Open(s.path(noFence))
	must(t, err)
	defer dir.Close()
	must(t, syscall.Flock(int(dir.Fd()), syscall.LOCK_EX))
	s.untouched(noFence, func() {
		if got := s.settings(1, "set", k.key, k.other, "--lock-timeout", "20ms"); !strings.Contains(got.stderr, "holds its lock") {
			t.Error(got)
		}
	})
}

// The edit is harmless against the file as apply first sees it, but not against
// the one that another writer leaves before it lets the lock go.
func TestApplyChecksUnderTheLock(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.ok("provision", "accounts/acme", "--guard-bin", binary)
	s.write("page.yml", "replies: {tone: dry}\n")
	dir, err := os.Open(s.path("accounts/acme"))
	must(t, err)
	defer dir.Close()
	must(t, syscall.Flock(int(dir.Fd()), syscall.LOCK_EX))

	cmd := s.command("settings", "apply", "page.yml", "--account", "accounts/acme", "--lock-timeout", "1m")
	must(t, cmd.Start())
	time.Sleep(200 * time.Millisecond) // if it has not looked by then, it must refuse all the same
	const file, byAPerson = "accounts/acme/.claude/agent-settings.yml", "spend: {daily_cap: 5}\n"
	s.write(file, byAPerson)
	must(t, syscall.Flock(int(dir.Fd()), syscall.LOCK_UN))
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 4 || s.read(file) != byAPerson {
		t.Errorf("%v, and the file is %q", err, s.read(file))
	}
}

func TestSettingsRefuseYAMLPastALimit(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	k := s.largeContract()[0]
	laughs := "l0: &l0 x\n"
	for i := range 9 {
		laughs += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 10))
	}
	for file, want := range map[string]string{
		laughs:                               ":7: more than the limit of 1,000,000",
		"a: " + strings.Repeat("[", 1<<20):   ":1: nested deeper than the limit of 100",
		"a: [" + strings.Repeat("1,", 2<<20): ":1: more than the limit of 1,000,000",
		strings.Repeat("#", 8<<20+1):         ": it is over the limit of 8 MiB",
		"a: 1\nb: 'open\n":                   ":2: not valid YAML",
	} {
		s.write(settingsFile, file)
		s.untouched(noFence, func() {
			for _, got := range []outcome{
				s.settings(1, "set", k.key, k.other), s.settings(1, "get", k.key), s.settings(1, "check", defaultsFile, settingsFile), s.settings(3, "lint"),
			} {
				if !strings.Contains(got.stdout+got.stderr, filepath.Base(settingsFile)+want) {
					t.Errorf("want %q, got %v", want, got)
				}
			}
		})
	}
}
