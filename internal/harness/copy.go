package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// GuardCopy is the step that keeps a copy of this program where hooks run it.
// It comes before the accounts, since a hook without its program blocks every write.
type GuardCopy struct {
	Source  string // the program to copy
	Replace bool   // also replace a copy that works; otherwise only one that does not, or differs from its record
	// AllowOlder lets Replace put an older version in the place of a newer one.
	AllowOlder bool
	// Needs plans an account's hooks and reports whether they run the copy.
	// Nothing is copied into a root in which none does.
	Needs func(*Host, *plan.Draft) bool
}

// Placed is what GuardCopy came to.
type Placed struct {
	Host    *Host                  // for planning the accounts' hooks
	changes map[string]plan.Change // by the directory of the account that reports it
	notes   map[string]string      // likewise
}

// Place copies the program into each root of the targets that needs it. If that
// fails, so do the accounts whose hooks run the copy.
func (g GuardCopy) Place(ctx context.Context, targets fleet.Targets, opts fleet.Options) *Placed {
	p := &Placed{Host: NewHost(), changes: map[string]plan.Change{}, notes: map[string]string{}}
	open, newer := map[string]bool{}, map[string]bool{}
	for _, root := range targets.Roots() {
		path := CopyIn(root)
		record, found := checkCopy(path)
		switch {
		case programFault(path) != "" || found == copySwapped:
			open[root] = true
		case g.Source == "":
		case found == copyUnrecorded:
			// A user who cannot record a digest goes on with the copy that is there.
			open[root] = g.Replace && !sameProgram(g.Source, path) || unix.Access(filepath.Dir(path), unix.W_OK) == nil
		case g.Replace && !sameProgram(g.Source, path):
			open[root], newer[root] = true, !g.AllowOlder && record.isNewerThan(ctx, g.Source)
		}
	}
	maps.DeleteFunc(open, func(_ string, isOpen bool) bool { return !isOpen })
	for root, dir := range g.firstToNeed(ctx, targets, opts, open) {
		if newer[root] {
			p.notes[dir] = "the guard's copy in the root is newer than this program and stays; hooks install would replace it"
			continue
		}
		change, err := g.Write(ctx, CopyIn(root), opts.DryRun || opts.Diff)
		p.Host.Expect(CopyIn(root), err)
		if change != nil {
			change.Path = CopyIn("..")
			p.changes[dir] = *change
		}
	}
	return p
}

// firstToNeed finds, in each open root, the first account whose hooks run the copy.
// It stops at the last that it finds.
func (g GuardCopy) firstToNeed(
	ctx context.Context,
	targets fleet.Targets,
	opts fleet.Options,
	open map[string]bool,
) map[string]string {
	if len(open) == 0 {
		return nil
	}
	host, first := NewHost(), map[string]string{}
	if g.Source != "" {
		for root := range open {
			host.Expect(CopyIn(root), nil)
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	opts.DryRun, opts.Diff, opts.Progress = true, false, nil
	// The run over the accounts reports whatever goes wrong here.
	_, _ = fleet.Run(ctx, targets, opts, func(d *plan.Draft) bool { return g.Needs(host, d) }, func(r plan.Result, needs bool) {
		// A new account that fails is not created.
		if root := filepath.Dir(r.Dir); needs && open[root] && (r.Err == nil || exists(r.Dir)) {
			first[root] = r.Dir
			delete(open, root)
			if len(open) == 0 {
				stop()
			}
		}
	})
	return first
}

// Wrote reports whether any copy was written, or in a dry run would be.
func (p *Placed) Wrote() bool { return len(p.changes) > 0 }

// Run is fleet.Run, with each copy shown among the changes of the first account that needs it.
func (p *Placed) Run(
	ctx context.Context,
	targets fleet.Targets,
	opts fleet.Options,
	planner func(*plan.Draft),
	report func(plan.Result),
) (plan.Summary, error) {
	promoted := 0
	summary, err := fleet.Run(ctx, targets, opts, fleet.Plain(func(d *plan.Draft) {
		planner(d)
		if len(p.notes) > 0 && p.notes[d.Dir()] != "" {
			d.Note(p.notes[d.Dir()])
		}
	}), func(r plan.Result, _ struct{}) {
		if change, ok := p.changes[r.Dir]; ok && AddChange(&r, change) {
			promoted++
		}
		if report != nil {
			report(r)
		}
	})
	summary.Changed, summary.Unchanged = summary.Changed+promoted, summary.Unchanged-promoted
	return summary, err
}

// AddChange shows a change outside an account in its result, and reports
// whether that made an unchanged account a changed one.
func AddChange(r *plan.Result, change plan.Change) (promoted bool) {
	r.Changes = append(r.Changes, change)
	promoted = r.Outcome == plan.Unchanged
	if promoted {
		r.Outcome = plan.Changed
	}
	return promoted
}

// Write makes the file at an absolute path a copy of the source, with the
// directories above it and its record. Both belong to whoever writes them. The change is nil if it is one already.
func (g GuardCopy) Write(ctx context.Context, path string, dryRun bool) (*plan.Change, error) {
	change := &plan.Change{Path: path, Op: plan.Create, Why: []string{"guard-program"}}
	if exists(path) {
		change.Op = plan.Update
	}
	program, err := readProgram(g.Source)
	if err != nil {
		return nil, fmt.Errorf("the guard cannot be copied to %s: %w", text.Printable(path), err)
	}
	// Links are followed only as far as the directory two levels up: a root, or ~/.local/share.
	dir := filepath.Dir(filepath.Dir(path))
	name := path[len(dir):]
	if !exists(dir) {
		var rest string
		if dir, rest, err = account.Locate(dir); err != nil {
			return nil, err
		}
		name = rest + name
	}
	name = filepath.Join(".", name)
	record := state.Marshal(recordOf(ctx, g.Source, program))
	opts := fleet.Options{
		Write: fleet.Write{DryRun: dryRun}, AnyDir: true,
		Account: account.Options{Plain: true, OwnFiles: true, Limit: MaxProgram},
	}
	result, _ := fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) {
		if err := d.Write(plan.Put{Path: name, Data: program, Mode: 0o755, Why: change.Why[0]}); err != nil {
			d.Fail(err)
			return
		}
		recordName := filepath.Join(filepath.Dir(name), copyRecordName)
		d.Fail(d.Write(plan.Put{Path: recordName, Data: record, Mode: plan.FileMode, Why: change.Why[0], Phase: plan.Late}))
	}))
	switch result.Outcome {
	case plan.Failed:
		return nil, fmt.Errorf("the guard cannot be copied into %s: %w", text.Printable(dir), result.Err)
	case plan.Changed:
		return change, nil
	}
	return nil, nil
}

// MaxProgram is the size of the largest program that is copied.
const MaxProgram = 1 << 28

// readProgram gives the bytes of source.
func readProgram(source string) (string, error) {
	if source == "" {
		return "", text.WithCode(text.CodeUsage, errors.New("no sitedesk-account program was named to copy"))
	}
	source = ownFile(source)
	if fault := NewHost().ProgramFault(source); fault != "" {
		return "", text.WithCode(text.CodeInvalidFile, errors.New(fault))
	}
	if info, err := os.Stat(source); err == nil && info.Size() > MaxProgram {
		return "", errors.New("the program " + source + " is too large to be this one")
	}
	data, err := os.ReadFile(source)
	return string(data), err
}

// ownFile names the running program such that, on Linux, it can be read even
// after an installer has removed its file.
func ownFile(source string) string {
	if self, _ := os.Executable(); runtime.GOOS == "linux" && source == self {
		return "/proc/self/exe"
	}
	return source
}

// sameProgram reports whether a copy is just as Write would leave it. That is
// the usual case, and is seen without holding either file in memory.
func sameProgram(source, path string) bool {
	dir, dirErr := os.Lstat(filepath.Dir(path))
	info, err := os.Lstat(path)
	from, fromErr := os.Stat(ownFile(source))
	if errors.Join(dirErr, err, fromErr) != nil || !dir.IsDir() || info.Mode() != 0o755 || !from.Mode().IsRegular() ||
		info.Size() != from.Size() {
		return false
	}
	var files [2]*os.File
	for i, name := range [...]string{ownFile(source), path} {
		if files[i], err = os.OpenFile(name, fileio.ReadFlags, 0); err != nil {
			return false
		}
		defer files[i].Close()
	}
	a, b := make([]byte, 128<<10), make([]byte, 128<<10)
	for {
		n, errA := io.ReadFull(files[0], a)
		m, errB := io.ReadFull(files[1], b)
		if errA != nil || errB != nil || !bytes.Equal(a, b) {
			return n < len(a) && bytes.Equal(a[:n], b[:m]) && isEnd(errA) && isEnd(errB)
		}
	}
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
