package sandbox

import (
	"bytes"
	"os"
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
		case g.Around != "":
		default:
			return false
		}
		return true
	})
	r.Env = nil
	r.setEnv()
}

// RunCodex runs Codex with the rules as its profile. This process stays, as in Run.
func (r *Rules) RunCodex(argv []string, serve Handler) (int, error) {
	if err := checkCodexFlags(argv[1:]); err != nil {
		return 0, err
	}
	if err := ProbeKernel().Err(); err != nil {
		return 0, err
	}
	r.makeFolders()
	r.forCodex()
	profile := r.codexProfile()
	if len(profile)+pathOverhead*strings.Count(profile, `="deny"`) > maxProfile {
		return 0, &text.Error{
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
	return r.supervise(append(args, argv[1:]...), []string{codexVariable + "=" +
		r.codexID()}, serve, func() error { return nil })
}

// codexProfile is the profile as one TOML assignment.
func (r *Rules) codexProfile() string {
	entries := []string{`"/"="read"`}
	add := func(name, access string) { entries = append(entries, jsonedit.Marshal(name)+`="`+access+`"`) }
	for _, g := range r.Grants {
		if g.Access == Write && !within(g.Path, "/dev") && !slices.ContainsFunc(r.Grants, func(outer Grant) bool {
			return outer.Access == Write && outer.Path != g.Path && within(g.Path, outer.Path)
		}) {
			add(g.Path, "write")
		}
	}
	// Hiding the root would hide the account too.
	if r.client {
		for _, root := range r.roots {
			for _, dir := range r.siblingsIn(root) {
				add(dir, "deny")
			}
		}
	}
	// Unless the profile hides something, a command that one of Codex's rules allows runs outside it.
	if dir, err := HarnessDir(Codex); err == nil {
		add(r.disk.Real(path.Join(dir, "hooks.json")), "deny")
	}
	return "permissions." + codexProfile + "={filesystem={" + strings.Join(entries, ",") + "},network={enabled=true}}"
}

// checkCodexFlags refuses the flags that would override the profile.
func checkCodexFlags(args []string) error {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		name, value, attached := strings.Cut(arg, "=")
		if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			name, value, attached = arg[:2], strings.TrimPrefix(arg[2:], "="), true
		}
		if !attached && i+1 < len(args) {
			value = args[i+1]
		}
		overrides := slices.Contains([]string{
			"-s",
			"--sandbox",
			"-a",
			"--ask-for-approval",
			"-P",
			"--permission-profile",
			"--add-dir",
			"--full-auto",
			"--approve-for-me",
			"--yolo",
			"--dangerously-bypass-approvals-and-sandbox",
		}, name)
		if name == "-c" || name == "--config" {
			name += " " + value
			overrides = slices.ContainsFunc(
				[]string{"sandbox", "permissions", "default_permissions", "approval_policy"},
				func(key string) bool {
					return strings.HasPrefix(strings.TrimSpace(value), key)
				},
			)
		}
		if overrides {
			return &text.Error{
				Code:  text.CodeUsage,
				Cause: "the sandbox is on, and " + name + " would override its profile",
				Cure:  "leave that out",
			}
		}
	}
	return nil
}

// codexFault says why Codex would not confine a command, or "".
func (s Scope) codexFault(transcript string) string {
	if os.Getenv(codexVariable) != s.codexID() {
		return "Codex was not started here with \"" + s.CodexStart() + "\""
	}
	// The profile can be changed while Codex runs. A session without a transcript cannot be checked for that.
	turn := jsonedit.Member(lastTurn(transcript), "payload")
	if !turn.Exists() {
		return ""
	}
	if jsonedit.Member(jsonedit.Member(turn, "active_permission_profile"), "id").Str != codexProfile ||
		jsonedit.Member(turn, "approval_policy").Str != "never" {
		return "Codex's permissions have been changed from those that \"" + s.CodexStart() + "\" gives it"
	}
	return ""
}

// lastTurn finds the latest turn's settings, reading ever more of the transcript's end.
func lastTurn(transcript string) (turn jsonedit.Value) {
	f, err := os.Open(transcript)
	if err != nil {
		return turn
	}
	defer f.Close()
	info, err := f.Stat()
	for size := int64(256 << 10); err == nil; size *= 8 {
		tail := make([]byte, min(size, info.Size()))
		_, err = f.ReadAt(tail, info.Size()-int64(len(tail)))
		at := bytes.LastIndex(tail, []byte(`"type":"turn_context"`))
		start, whole := bytes.LastIndexByte(tail[:max(at, 0)], '\n')+1, size >= info.Size()
		if at >= 0 && (start > 0 || whole) {
			line, _, _ := bytes.Cut(tail[start:], []byte("\n"))
			doc, _ := jsonedit.ParseObject(string(line)) // a line that is still being written says nothing
			return doc.Root()
		}
		if whole {
			break
		}
	}
	return turn
}
