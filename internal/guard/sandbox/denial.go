package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Hidden is the reason for a place that a client's commands cannot read, and that is no other account.
const Hidden guard.Reason = "hidden"

// Denials are the closed paths on which a command failed.
type Denials []guard.Decision

// Message is what the agent is shown, or "".
func (denials Denials) Message() string {
	var out strings.Builder
	for _, d := range denials {
		out.WriteString("[fs-sandbox] denied path=" + text.Printable(d.Path) + " reason=" + string(d.Reason) +
			"\nDenied by the sandbox: " + text.Printable(d.Why()+". "+d.Cure) + "\n")
	}
	return out.String()
}

// Ran is a command that has ended.
type Ran struct {
	Harness, Command, Output string
	Dir                      string // where it started
}

// Explain finds the paths that a command's output says were refused, and gives
// the rule for each that the sandbox does close. The kernel tells only root of
// its denials, so the output is all there is to go by. The sandbox must be On.
func (s Scope) Explain(ran Ran) (denials Denials) {
	const most = 5
	complaints := findComplaints(ran.Output, ran.Command)
	if len(complaints) == 0 {
		return nil
	}
	r, err := Load(s)
	if err != nil {
		return nil // the shell has said so, and ran nothing
	}
	if ran.Harness == Codex {
		r.forCodex()
	}
	dirs := workingDirs(ran.Command, ran.Dir, cmp.Or(r.ShellHome(), os.Getenv("HOME")))
	for _, c := range complaints {
		for _, name := range c.paths {
			d := r.explain(locate(name, dirs), c)
			if !d.Blocked() {
				continue
			}
			if !slices.ContainsFunc(denials, func(seen guard.Decision) bool { return seen.Path == d.Path }) {
				denials = append(denials, d)
			}
			break
		}
		if len(denials) == most {
			break
		}
	}
	return denials
}

// explain blocks if the sandbox closes the path, and nothing else accounts for the complaint.
func (r *Rules) explain(name string, c complaint) (d guard.Decision) {
	if name == "" {
		return d
	}
	resolved := r.disk.Real(name)
	if c.removal {
		resolved = path.Join(r.disk.Real(path.Dir(name)), path.Base(name))
	}
	switch {
	case !r.MayRead(resolved):
		return r.decideHidden(resolved, c)
	case c.reading || within(resolved, "/proc") || within(resolved, "/sys") || errors.Is(unix.Access(resolved, unix.R_OK), fs.ErrPermission):
		return d
	case r.writable(resolved) && (!c.removal || r.granted(path.Dir(resolved), Write)):
		return d
	}
	d = r.explainWrite(resolved)
	if path.Join(r.disk.Real(path.Dir(name)), path.Base(name)) != resolved {
		d.Via = r.shown(path.Clean(name))
	}
	return d
}

// decideHidden gives the rule for a real path that cannot be read.
func (r *Rules) decideHidden(name string, c complaint) guard.Decision {
	d := guard.Decision{
		Path: r.shown(name), Reason: guard.OtherAccount, Cure: "Work inside your own account, " + r.Account + ".",
	}
	if dir, _ := r.otherAccountHolding(name); dir != "" {
		d.Rule = path.Base(dir) + " is another account, and a client account reads only its own"
		return d
	}
	if within(name, r.own.dir) && !within(name, r.own.dir+"/"+layout.HarnessHome) {
		return r.explainWrite(name) // It was not there when the rules were made.
	}
	var nearest closedPath
	for _, h := range r.hidden {
		if within(name, h.path) && len(h.path) >= len(nearest.path) {
			nearest = h
		}
	}
	d.Rule = nearest.why
	switch {
	case slices.Contains(r.roots, nearest.path):
	case nearest.why == whySharedTemporary:
		d.Reason, d.Cure = Hidden, "Use $TMPDIR instead, as mktemp does."
	case nearest.private:
		d.Reason, d.Cure = Hidden, "Your own home is $HOME."
	default:
		fence := schema.Writable
		if c.reading {
			fence = schema.Readable
		}
		d.Reason = Hidden
		d.Cure = "Your own home is $HOME. If this very place is needed, ask the operator for an " + fence.String() + " row."
	}
	return d
}

func (r *Rules) explainWrite(name string) guard.Decision {
	d := r.decideWrite(name)
	d.Path = r.shown(name)
	return d
}

// decideWrite gives the rule for a real path that cannot be written.
func (r *Rules) decideWrite(name string) guard.Decision {
	d := guard.Decision{Reason: ReadOnly, Cure: "Write under " + r.workFolders() + " instead."}
	if r.granted(name, Add) {
		d.Reason, d.Rule = guard.AccountMachinery, "nothing in "+layout.SecretsDir+" may be removed, moved or replaced"
		d.Cure = "Write the file in place, as > does, or ask the operator to remove it."
		return d
	}
	if rel, ok := guard.Below(name, r.own.dir); ok && rel != "" {
		if byPolicy := r.own.policy.Shell(rel); byPolicy.Blocked() {
			return withAdvice(byPolicy, rel, name, d.Cure)
		}
	}
	if i := slices.IndexFunc(r.Withheld, func(g Grant) bool { return within(name, g.Path) }); i >= 0 {
		d.Rule, d.Line = r.shown(r.Withheld[i].Path)+" is not opened: "+r.Withheld[i].Reason, r.Withheld[i].Line
		return d
	}
	if within(name, r.own.dir) {
		d.Rule = "nothing can be made, removed or replaced at the account's top level; an allowed file that exists can be written in place"
		return d
	}
	if within(name, r.home) {
		d.Reason, d.Rule = guard.HomeRoot, "the root of your home and its dot-folders are read-only"
		d.Cure = "Write under " + r.Home + "/scratch, work or notes instead."
		return d
	}
	if dir, rel := r.siblingHolding(name); dir != "" {
		if sibling, err := r.sibling(dir); err == nil && rel != "" && sibling.policy.Shell(rel).Blocked() {
			return sibling.policy.Shell(rel)
		}
		d.Reason, d.Rule = guard.OtherAccount, "it is in another account, and for those the rule is: "+r.Siblings
		return d
	}
	if slices.ContainsFunc(r.roots, func(root string) bool { return within(name, root+"/"+layout.SharedDir) }) {
		d.Reason, d.Rule = guard.OtherAccount, layout.SharedDir+" holds the program that guards every account here"
		return d
	}
	d.Rule = "what lies outside your own folders and $TMPDIR is read-only"
	d.Cure += " If this very place is needed, ask the operator for an agent-writable row."
	return d
}

// withAdvice adds to the guard's cure what is different in the sandbox.
func withAdvice(d guard.Decision, rel, name, elsewhere string) guard.Decision {
	first, _, _ := strings.Cut(rel, "/")
	_, err := os.Lstat(strings.TrimSuffix(name, rel) + first)
	switch {
	case first == layout.GitDir:
		d.Rule, d.Cure = "the account's own repository is read-only", "Keep your work in a repository of its own. "+elsewhere
	case d.Reason == guard.TopLevel && err == nil:
		d.Cure = "It is an old stray, which only an operator can remove. " + d.Cure
	case d.Reason != guard.TopLevel:
		d.Cure += " " + elsewhere
	}
	return d
}

func (r *Rules) workFolders() string {
	if r.Account == "" {
		return r.Home + "/scratch, work or notes"
	}
	return "one of " + r.own.policy.WorkFolders()
}

// shown spells a real path as the guard does.
func (r *Rules) shown(name string) string {
	for _, dir := range [...]string{r.own.dir, r.home} {
		if rel, ok := guard.Below(name, dir); ok {
			return path.Clean(rel)
		}
	}
	for _, root := range r.roots {
		if rel, ok := guard.Below(name, root); ok && root != "/" {
			return path.Join("..", rel)
		}
	}
	return name
}
