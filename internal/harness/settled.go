package harness

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Judging an account's hooks costs more than all the rest of a reconcile, and the
// accounts of a root mostly have the same ones. So a Host remembers those that are in order.

// hookInput is everything that planning an account's hooks depends on, besides the Host.
type hookInput struct {
	root                   string
	settings, local, shell sharedText
	shellMode              fs.FileMode
	staged, hasSwitch      bool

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
		root:   d.Root(),
		staged: isStaged(d), hasSwitch: SandboxOn(d),
		installs: installs, replaceLegacy: o.ReplaceLegacy, guardBin: o.GuardBin,
		setsSandbox: o.Sandbox != nil, sandbox: o.Sandbox != nil && *o.Sandbox,
	}
	if strings.Contains(local, claudeShell) {
		return input, false
	}
	own := ownPath{dir: d.Dir(), name: d.Name()}
	if shell != nil {
		input.shellMode = shell.Mode
		input.shell.add(shell.Data, own)
	}
	input.settings.addSettings(settings.Data, own)
	input.local.addSettings(local, own)
	// Hooks may also name the account by another path.
	namesAccount := input.settings.calls > 0
	return input, namesAccount && !input.settings.unfit && !input.local.unfit && !input.shell.unfit
}
