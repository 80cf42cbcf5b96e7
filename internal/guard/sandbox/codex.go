package sandbox

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Codex has no setting for its shell, so it gets the rules as a permission
// profile, which it enforces with bind mounts.

const (
	codexProfile = "sitedesk"
	// codexVariable tells Codex's hooks for which scope the profile was made.
	codexVariable = "SITEDESK_SANDBOX_CODEX"
	// Codex hands the profile to its helper as one argument, with more words for
	// each path, and Linux limits an argument to 128 KiB.
	maxProfile, pathOverhead = 120 << 10, 48
)

// CodexStart is the command line under which Codex has the sandbox.
func (s Scope) CodexStart() string {
	if s.Account == "" {
		return guard.Program + " run --home -- codex"
	}
	return guard.Program + " run -- codex"
}

func (s Scope) codexID() string {
	var disk guard.Disk
	return jsonedit.Marshal([]string{disk.Real(s.Account), disk.Real(s.Home)})
}

// forCodex drops the grants that Codex cannot take. It makes each writable path
// a mount with placeholders in it, which fails for a file and is slow for many folders.
func (r *Rules) forCodex() {
	r.Grants = slices.DeleteFunc(r.Grants, func(g Grant) bool {
		switch {
		case g.kind == ownGrant && g.Access == WriteInPlace:
			r.withhold(g, "Codex can open only folders")
		case g.kind == siblingGrant:
			r.withhold(g, "under Codex, a sibling is read-only unless an agent-writable row names it")
		case g.Around != "" && g.Access != Read:
		default:
			return false
		}
		return true
	})
	for i, g := range r.Grants {
		if g.Access == Add {
			r.Grants[i].Access = Write // A mount cannot tell removing from writing.
		}
	}
	r.Env, r.Unset = nil, nil
	r.setEnv()
}

// CodexCommand starts Codex with the rules as its profile.
type CodexCommand struct {
	Argv    []string
	Env     []string // NAME=VALUE, to be set beside this process's variables
	account string
}

// Codex adds the rules to Codex's command line. It makes the missing folders.
func (r *Rules) Codex(argv []string) (CodexCommand, error) {
	if err := checkCodexFlags(argv[1:]); err != nil {
		return CodexCommand{}, err
	}
	if err := ProbeKernel().Err(); err != nil {
		return CodexCommand{}, err
	}
	r.prepareDisk()
	r.forCodex()
	profile := r.codexProfile(argv[0])
	if len(profile)+pathOverhead*strings.Count(profile, `="deny"`) > maxProfile {
		return CodexCommand{}, &text.Error{
			File:  r.roots[0],
			Code:  text.CodeUnsupported,
			Cause: "Codex must be told each sibling that it is to hide, and these are too many for a command line",
			Cure:  "use another harness, or a root with fewer accounts",
		}
	}
	// An approved command would run outside the profile.
	args := []string{argv[0], "-c", profile, "-c", `default_permissions="` + codexProfile + `"`, "-c", `approval_policy="never"`}
	for _, set := range r.Env {
		name, value, _ := strings.Cut(set, "=")
		args = append(args, "-c", "shell_environment_policy.set."+name+"="+jsonedit.Marshal(value))
	}
	for _, name := range r.Unset {
		// An empty value leaves the user's own list of excluded variables in force.
		args = append(args, "-c", "shell_environment_policy.set."+name+`=""`)
	}
	if r.client {
		// A snapshot holds the whole environment, and is made by a shell outside the profile.
		args = append(args, "-c", "features.shell_snapshot=false")
		// The system's profile would reset PATH, and the shell's own home has none that restores it.
		args = append(args, "-c", "allow_login_shell=false")
	}
	return CodexCommand{append(args, argv[1:]...), []string{codexVariable + "=" + r.codexID()}, r.Account}, nil
}

// Serve answers the settings commands of Codex's shells until finish is called.
// They need the variable, which is "" if nothing is served.
func (c CodexCommand) Serve(handle Handler) (variable string, finish func(), err error) {
	return serveAccount(c.account, handle)
}

// RunCodex runs Codex with the rules as its profile. This process stays, as in Run.
func (r *Rules) RunCodex(argv []string, serve Handler) (int, error) {
	c, err := r.Codex(argv)
	if err != nil {
		return 0, err
	}
	return r.supervise(c.Argv, environment(c.Env, nil), serve, func() error { return nil })
}

// codexHidden lists what Codex must hide from a client. It cannot open a path for reading
// below a hidden one, so each hidden place is listed around what is open in it.
func (r *Rules) codexHidden(program string) (names []string) {
	var open []string
	for _, g := range r.Grants {
		open = append(open, g.Path)
	}
	if resolved, err := exec.LookPath(program); err == nil && path.IsAbs(resolved) {
		open = append(open, r.Installation(resolved)...)
	}
	if dir, err := HarnessDir(Codex); err == nil && !r.MayRead(r.disk.Real(dir)) {
		dir = r.disk.Real(dir)
		// Codex starts each command through links in tmp. It may make the other two only after its start.
		open = append(open, dir+"/tmp")
		names = append(names, dir+"/auth.json", dir+"/sessions")
	}
	for _, h := range r.hidden {
		// Codex has a /dev of its own, and needs the temporary folders itself.
		if h.path == "/dev" || h.why == whySharedTemporary || !exists(h.path) || r.disk.Real(h.path) != h.path {
			continue
		}
		holes := slices.DeleteFunc(slices.Clone(open), func(name string) bool { return !within(name, h.path) })
		around(h.path, true, holes, func(name string, _ bool) {
			if !r.MayRead(name) {
				names = append(names, name)
			}
		})
	}
	return names
}

// codexProfile is the profile as one TOML assignment.
func (r *Rules) codexProfile(program string) string {
	entries := []string{`"/"="read"`}
	add := func(name, access string) { entries = append(entries, jsonedit.Marshal(name)+`="`+access+`"`) }
	for _, g := range r.Grants {
		covers := func(outer Grant) bool {
			return outer.Access == Write && outer.Path != g.Path && within(g.Path, outer.Path)
		}
		if g.Access == Write && !within(g.Path, "/dev") && !slices.ContainsFunc(r.Grants, covers) {
			add(g.Path, "write")
		}
	}
	var hidden []string
	if r.client {
		hidden = r.codexHidden(program)
	}
	// Unless the profile hides something, a command that one of Codex's rules allows runs outside it.
	if dir, err := HarnessDir(Codex); err == nil {
		hidden = append(hidden, r.disk.Real(path.Join(dir, "hooks.json")))
	}
	slices.Sort(hidden)
	last := ""
	for _, name := range slices.Compact(hidden) {
		if !within(name, last) {
			add(name, "deny")
			last = name
		}
	}
	return "permissions." + codexProfile + "={filesystem={" + strings.Join(entries, ",") + "},network={enabled=true}}"
}
