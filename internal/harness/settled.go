package harness

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Judging an account's hooks costs more than all the rest of a reconcile, and the
// accounts of a root mostly have the same ones. So a Host remembers those that are in order.

// hookInput is everything that planning an account's hooks depends on, besides
// the Host. The texts lack the account's own path, and its permission rules.
type hookInput struct {
	root, shell       string
	settings, local   withoutRules
	shellMode         fs.FileMode
	staged, hasSwitch bool

	installs, replaceLegacy, setsSandbox, sandbox bool
	guardBin                                      string
}

// settledHooks holds the inputs that needed no change and had no finding, each with whether its hooks run the root's copy.
type settledHooks struct {
	mu       sync.RWMutex
	usesCopy map[hookInput]bool
}

const (
	maxSettledInputs = 64
	maxSettledText   = 64 << 10
)

// planUnlessSettled calls planHooks, unless another account with the same input was in order.
func (s *settledHooks) planUnlessSettled(d *plan.Draft, o Options, installs bool, planHooks func() bool) (usesCopy bool) {
	input, ok := readHookInput(d, o, installs)
	if !ok {
		return planHooks()
	}
	s.mu.RLock()
	usesCopy, settled := s.usesCopy[input]
	s.mu.RUnlock()
	if settled {
		d.Guarded = true
		return usesCopy
	}
	findings, failures := len(d.Findings), len(d.Errors)
	usesCopy = planHooks()
	after, _ := readHookInput(d, o, installs)
	if after != input || !d.Guarded || len(d.Findings) > findings || failures+len(d.Errors) > 0 {
		return usesCopy
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.usesCopy == nil || len(s.usesCopy) == maxSettledInputs {
		s.usesCopy = map[hookInput]bool{}
	}
	s.usesCopy[input] = usesCopy
	return usesCopy
}

// readHookInput reports false for an account whose hooks may depend on more than the input.
func readHookInput(d *plan.Draft, o Options, installs bool) (input hookInput, ok bool) {
	settings, settingsErr := d.File(claude.SettingsFile)
	local, _, localErr := d.Read(claude.LocalSettingsFile)
	shell, shellErr := d.File(sandbox.ShellFile)
	if errors.Join(settingsErr, localErr, shellErr) != nil || settings == nil || len(settings.Data)+len(local) > maxSettledText ||
		settings.Mode&0o400 == 0 || closedToOwner(d, claude.SettingsFile) != nil {
		return input, false
	}
	input = hookInput{
		root: d.Root(), settings: cutRules(settings.Data), local: cutRules(local),
		staged: isStaged(d), hasSwitch: SandboxOn(d),
		installs: installs, replaceLegacy: o.ReplaceLegacy, guardBin: o.GuardBin,
		setsSandbox: o.Sandbox != nil, sandbox: o.Sandbox != nil && *o.Sandbox,
	}
	if shell != nil {
		input.shell, input.shellMode = shell.Data, shell.Mode
	}
	for _, text := range [...]withoutRules{input.settings, input.local} {
		if text.contains(`\`) || text.contains(pathMark) {
			return input, false // An escape may spell the account's path, and be in order only here.
		}
	}
	if input.local.contains(claudeShell) || strings.Contains(input.shell, pathMark) {
		return input, false
	}
	own := ownPath{dir: d.Dir(), name: d.Name()}
	for _, text := range [...]*string{&input.settings.before, &input.settings.after, &input.local.before, &input.local.after, &input.shell} {
		*text = own.remove(*text)
	}
	// Hooks may also name the account by another path.
	return input, input.settings.contains(callStart + pathMark)
}

// What stands around an account's path in its hooks, and in the name of its shell.
const (
	callStart, callEnd   = " --account '", "'"
	shellStart, shellEnd = `"`, "/" + sandbox.ShellFile + `"`
)

// pathMark takes the place of that path. No text can hold it there and be in order.
const pathMark = "\x00"

// ownPath is an account's directory, and the last part of that.
type ownPath struct{ dir, name string }

// remove marks the path where it names the account to the guard, or leads to its shell.
func (p ownPath) remove(text string) string {
	if strings.Contains(p.dir, "'") {
		return text // It would be quoted in another way.
	}
	var out strings.Builder
	out.Grow(len(text))
	for from := 0; ; {
		// A short word is found much faster than the path.
		i := strings.Index(text[from:], p.name)
		if i < 0 {
			out.WriteString(text)
			return out.String()
		}
		end := from + i + len(p.name)
		before, isPath := strings.CutSuffix(text[:end], p.dir)
		after := text[end:]
		isCall := strings.HasSuffix(before, callStart) && strings.HasPrefix(after, callEnd)
		isShell := strings.HasSuffix(before, shellStart) && strings.HasPrefix(after, shellEnd)
		if isPath && (isCall || isShell) {
			out.WriteString(before)
			out.WriteString(pathMark)
			text, from = after, 0
		} else {
			from += i + 1
		}
	}
}

// withoutRules is a file of settings, as the texts on either side of its permission rules.
type withoutRules struct{ before, after string }

func (w withoutRules) contains(part string) bool {
	return strings.Contains(w.before, part) || strings.Contains(w.after, part)
}

// cutRules cuts out a "permissions" that holds only lists of rules, since none of those bears on hooks.
// Only that part is checked to be JSON: the rest counts only if it equals a text that was judged whole.
func cutRules(raw string) withoutRules {
	whole := withoutRules{before: raw}
	if !strings.Contains(raw, `"permissions"`) {
		return whole
	}
	var rules jsonedit.Value
	for key, value := range jsonedit.Children(jsonedit.Doc{Text: raw}.Root()) {
		if key.Str == "permissions" {
			rules = value
			break
		}
	}
	if doc, err := jsonedit.ParseObject(rules.Raw); err != nil || doc.Text != rules.Raw || !rules.IsObject() {
		return whole
	}
	for key, list := range jsonedit.Children(rules) {
		if key.Str != "allow" && key.Str != "deny" && key.Str != "ask" || !list.IsArray() {
			return whole
		}
		for _, rule := range jsonedit.Children(list) {
			if !jsonedit.IsString(rule) {
				return whole
			}
		}
	}
	return withoutRules{raw[:rules.Index] + "{}", raw[rules.Index+len(rules.Raw):]}
}
