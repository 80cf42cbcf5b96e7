package harness

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Judging an account's hooks costs more than all the rest of a reconcile, and the
// accounts of a root mostly have the same ones. So a Host remembers those that are in order.

// hookInput is everything that planning an account's hooks depends on, besides
// the Host. The texts lack the account's own path, and its permission rules.
type hookInput struct {
	root, settings, local, shell string
	shellMode                    fs.FileMode
	staged, hasSwitch            bool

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
	// No text can hold a NUL in these places and be in order.
	ownCall, ownShell := " --account "+hookfile.Quote(d.Dir()), `"`+d.Dir()+"/"+sandbox.ShellFile+`"`
	withoutPath := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, ownCall, "\x00"), ownShell, "\x00\x00\x00")
	}
	input = hookInput{
		root: d.Root(), settings: withoutRules(settings.Data), local: withoutRules(local),
		staged: isStaged(d), hasSwitch: SandboxOn(d),
		installs: installs, replaceLegacy: o.ReplaceLegacy, guardBin: o.GuardBin,
		setsSandbox: o.Sandbox != nil, sandbox: o.Sandbox != nil && *o.Sandbox,
	}
	if shell != nil {
		input.shell, input.shellMode = shell.Data, shell.Mode
	}
	// Hooks may name the account by another path, or spell it with escapes, and be in order only here.
	if !strings.Contains(input.settings, ownCall) || strings.Contains(input.local, claudeShell) ||
		strings.ContainsAny(input.settings, "\\\x00") || strings.ContainsAny(input.local, "\\\x00") ||
		strings.Contains(input.shell, "\x00") {
		return input, false
	}
	input.settings, input.local, input.shell = withoutPath(input.settings), withoutPath(input.local), withoutPath(input.shell)
	return input, true
}

// withoutRules cuts out a "permissions" that holds only lists of rules, since none of those bears on hooks.
func withoutRules(raw string) string {
	if !strings.Contains(raw, `"permissions"`) {
		return raw
	}
	doc, err := jsonedit.ParseObject(raw)
	rules := jsonedit.Member(doc.Root(), "permissions")
	if err != nil || doc.Text != raw || !rules.IsObject() {
		return raw
	}
	for key, list := range jsonedit.Children(rules) {
		if key.Str != "allow" && key.Str != "deny" && key.Str != "ask" || !list.IsArray() {
			return raw
		}
		for _, rule := range jsonedit.Children(list) {
			if !jsonedit.IsString(rule) {
				return raw
			}
		}
	}
	return raw[:rules.Index] + "{}" + raw[rules.Index+len(rules.Raw):]
}
