package harness

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Installed is what InstallHooks came to.
type Installed struct {
	plan.Summary             // of the accounts
	Copy         string      `json:"copy,omitempty"` // the guard's copy, if it was written
	Users        []UserHooks `json:"users,omitempty"`
}

// UserHooks is what an install did in the user's own settings for one harness.
type UserHooks struct {
	Harness Harness       `json:"harness"`
	Files   []plan.Result `json:"files"`           // their changes have absolute paths
	Changed bool          `json:"changed"`         // any of the files, or in a preview would be
	State   *Row          `json:"state,omitempty"` // afterwards; nil in a preview or after a failure
}

// Install registers the guard, which is a copy of program unless the
// options name another. It reports each account as it is done.
func Install(
	ctx context.Context,
	s Scope,
	w fleet.Write,
	program string,
	o Options,
	report func(plan.Result),
) (done Installed, err error) {
	inAccounts, forUser := s.split()
	if err := CheckSandbox(o.Sandbox); err != nil {
		return done, err
	}
	opts := w.As("hooks install")
	guard := GuardCopy{
		Source:     program,
		Replace:    true,
		AllowOlder: true,
		Needs:      func(host *Host, d *plan.Draft) bool { return host.Install(d, o) },
	}
	if !inAccounts && !s.Home && (o.Sandbox != nil || o.Isolation != nil) {
		// The switches are the account's, whichever harness they are given for.
		inAccounts, guard.Needs = true, func(host *Host, d *plan.Draft) bool { return host.Switch(d, o) }
	}
	copyPath, sandbox, err := userCopy(ctx, s, o)
	if inAccounts {
		done, err = installInAccounts(ctx, s.Walk, opts, guard, report)
	}
	if err != nil || copyPath == "" {
		return done, err
	}

	host := NewHost()
	var copied *plan.Change
	if done.Copy == "" &&
		slices.ContainsFunc(forUser, func(h Harness) bool { return host.UserProgram(h, o, copyPath) == copyPath }) {
		if copied, err = guard.Write(ctx, copyPath, w.Preview()); err != nil {
			return done, err
		}
	}
	for _, h := range forUser {
		user := installForUser(ctx, h, host.UserProgram(h, o, copyPath), o, sandbox, opts)
		if copied != nil {
			AddChange(&user.Files[0], *copied)
			done.Copy, copied = copyPath, nil
		}
		user.Changed = slices.ContainsFunc(user.Files, func(r plan.Result) bool { return r.Outcome == plan.Changed })
		if last := user.Files[len(user.Files)-1]; last.Err != nil {
			cause := "the hooks of " + string(h) + " were not installed"
			err = errors.Join(err, &text.Error{Cause: cause, Cure: "the log above gives the cause", Code: last.Code})
		} else if !w.Preview() {
			user.State = new(Overall(NewHost().UserStatus(h)))
		}
		done.Users = append(done.Users, user)
	}
	return done, err
}

func installInAccounts(
	ctx context.Context,
	w fleet.Walk,
	opts fleet.Options,
	guard GuardCopy,
	report func(plan.Result),
) (done Installed, err error) {
	targets, err := w.Targets()
	if err != nil {
		return done, err
	}
	opts.Jobs, opts.Progress = w.Jobs, w.Progress
	placed := guard.Place(ctx, targets, opts)
	if placed.Wrote() {
		done.Copy = CopyIn(targets.Roots()[0])
	}
	done.Summary, err = placed.Run(ctx, targets, opts, func(d *plan.Draft) { guard.Needs(placed.Host, d) }, report)
	return done, err
}

// userCopy is the copy for hooks in the user's own settings: the user's, or that
// of the root. It is "" if there are no such hooks, or the scope has no account.
// The same look at the accounts shows whether one needs the sandbox's shell.
func userCopy(ctx context.Context, s Scope, o Options) (path string, sandbox UserSandbox, err error) {
	if _, forUser := s.split(); forUser == nil {
		return "", sandbox, nil
	} else if s.Home {
		path, err = HomeCopy()
		return path, UserSandbox{Switch: o.Sandbox, Wanted: kernelHasSandbox()}, err
	}
	var failures []error
	s.Progress = nil
	_, err = fleet.Each(ctx, s.Walk, fleet.Options{Write: fleet.ReadOnly}, SandboxOn, func(r plan.Result, on bool) {
		sandbox.Needed = sandbox.Needed || on
		failures = append(failures, r.Err)
		if r.Err == nil {
			path = CopyIn(filepath.Dir(r.Dir))
		}
	})
	if err == nil && path == "" {
		err = text.Join(failures)
	}
	if o.Sandbox != nil {
		sandbox.Needed = *o.Sandbox
	}
	return path, sandbox, err
}

func installForUser(
	ctx context.Context,
	h Harness,
	program string,
	o Options,
	sandbox UserSandbox,
	opts fleet.Options,
) UserHooks {
	user := UserHooks{Harness: h}
	files, err := h.UserFiles(program, o)
	if err != nil {
		user.Files = []plan.Result{fleet.Failure(string(h), err)}
		return user
	}
	for _, file := range append(files, h.SandboxFiles(program, sandbox)...) {
		result := editUserFile(ctx, file, opts)
		user.Files = append(user.Files, result)
		if result.Err != nil {
			break
		}
	}
	return user
}

// editUserFile runs the planner of a file that is in no account.
func editUserFile(ctx context.Context, file UserFile, opts fleet.Options) (result plan.Result) {
	defer func() { result.Account = file.Path }()
	dir, name, err := account.Locate(file.Path)
	if err != nil {
		return fleet.Failure(file.Path, err)
	}
	opts.AnyDir, opts.Account = true, account.Options{Plain: true}
	result, _ = fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) {
		err := file.Plan(d, name)
		if fault := new(text.Error); errors.As(err, &fault) && fault.File == name {
			fault.File = file.Path
		}
		d.Fail(err)
	}))
	for i, c := range result.Changes {
		result.Changes[i].Path = filepath.Join(dir, c.Path)
	}
	return result
}
