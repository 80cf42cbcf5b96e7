package account

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Run is one call of a writing command, over however many accounts.
type Run struct {
	ID      string
	Command string // as typed, such as "hooks install"
	Time    time.Time

	// For the history and the audit trail. A plan's own Subject comes first.
	Subject, Actor, Why string

	Group   *SyncGroup // nil syncs each file by itself
	Encoder state.Encoder
}

// maxRaces bounds how often a file that keeps changing is planned again.
const maxRaces = 8

// Apply writes the plan that replan returns, and asks again whenever a step
// fails: a file that somebody changed is planned from its new content, and one
// that cannot be written is refused to the next plan, whose planner knows what
// depends on it. It returns the last plan, with the steps that were really
// done. The caller holds the lock.
func (a *Dir) Apply(run Run, replan func() plan.Plan) plan.Plan {
	w := a.newWriter(run)
	defer w.release()
	a.writeErrs = map[string]error{}
	races := map[string]int{} // by file, so that a restless one uses up no other's tries
	for {
		p := replan()
		failed, err := w.attempt(p)
		if err != nil && failed != "" && a.writeErrs[failed] == nil && w.unsettled == nil {
			races[failed]++
			if !raced(err) || races[failed] > maxRaces {
				a.writeErrs[failed] = text.InFile(failed, fileio.Fault(failed, "write", err))
			}
			w.release()
			a.resetSeen()
			continue
		}
		for _, err := range [...]error{cmp.Or(w.unsettled, fileio.Fault(failed, "write", err)), w.finish()} {
			if err != nil {
				p.Errors, p.Routing = append(p.Errors, err), nil
			}
		}
		w.report(&p)
		p.Steps = w.done
		return p
	}
}

// writer applies one run's plans to one account.
type writer struct {
	*Dir
	name             string // of the account, also while it is built under another
	run              Run
	owner            Owner
	folders          map[string]*folder
	moved            map[string]location // where the current plan's moves come from, by target
	made             []string            // the directories that the current plan has made
	done             []plan.Step
	tempFilesRemoved bool
	building         bool  // the account is under construction, and nobody else can see it
	syncErr          error // why steps that are done may not be on disk
	record           recorder
	logged           bool // the run is in the audit trail, or that has been tried
	findings         []plan.Finding

	swapList  location      // while the current plan has one on disk
	unsettled error         // why a displaced file is still under its temporary name; it ends the run
	waited    time.Duration // for programs to close displaced files
}

// report adds what the writer has noticed to a plan.
func (w *writer) report(p *plan.Plan) { p.Findings = append(p.Findings, w.findings...) }

func (a *Dir) newWriter(run Run) *writer {
	return &writer{Dir: a, name: path.Base(a.path), run: run, folders: map[string]*folder{}}
}

func (w *writer) release() {
	for _, f := range w.folders {
		f.close()
	}
	clear(w.folders)
}

// attempt returns the path of the step that failed, or "" if the failure is not
// one step's and nothing more can be done.
func (w *writer) attempt(p plan.Plan) (failed string, err error) {
	top, err := w.folder(".", 0)
	if err != nil {
		return "", fileio.Fault(w.path, "open", err)
	}
	w.owner = ownerOf(&top.stat)
	if w.opts.Plain && os.Geteuid() != 0 {
		w.owner.UID = os.Geteuid() // a shared folder such as /tmp is nobody's account
	}
	var own []plan.Step
	if len(p.Steps) > 0 {
		own, err = w.recordSteps(p)
		if errors.Is(err, errRecordTooLarge) {
			return w.refuseLargest(p.Steps, err)
		}
		if err != nil {
			return "", err
		}
	}
	if !w.tempFilesRemoved && (len(p.Steps) > 0 || p.HasTempFiles) {
		w.tempFilesRemoved = true
		w.removeTempFiles(p)
	}
	if len(p.Steps) == 0 {
		if p.Access != nil && !w.lacks(layout.StateDir) {
			w.logChange() // The run changes only the account's entry in the root, which has no history.
		}
		return "", nil
	}
	return w.write(own, p.Steps)
}

// write stages every step, then commits phase by phase, its own records first.
func (w *writer) write(own, steps []plan.Step) (failed string, err error) {
	all := inOrder(own, steps)
	w.moved, w.made = map[string]location{}, nil
	fail := func(i int, err error) (string, error) {
		w.cleanUp(all)
		if all[i].own {
			return "", text.InFile(all[i].Path, fileio.Fault(all[i].Path, "write", err))
		}
		return all[i].Path, err
	}
	for i := range all {
		if all[i].waits {
			continue
		}
		if err := w.stage(&all[i]); err != nil {
			if !all[i].own {
				w.failNeighbours(&all[i], all[i+1:], err)
			}
			return fail(i, err)
		}
	}
	defer w.dropSwapList()
	// A plain directory may be another program's, so it gets a list only for a swap.
	listAt := slices.IndexFunc(all, func(s staged) bool { return s.swap != nil || !s.own && !w.opts.Plain })
	for i := range all {
		s := &all[i]
		if i == 0 || s.Phase != all[i-1].Phase || (all[i-1].own && !layout.IsState(s.Path) && s.Op != plan.Mkdir) {
			if err := w.sync(); err != nil {
				w.cleanUp(all)
				return "", err
			}
		}
		if i == listAt {
			if err := w.listSwaps(all); err != nil {
				return fail(i, err)
			}
		}
		if !s.own {
			w.logChange()
		}
		if s.waits {
			if err := w.stage(s); err != nil {
				return fail(i, err)
			}
		}
		if err := w.commit(s); err != nil {
			return fail(i, err)
		}
		s.committed = true
		if s.own {
			w.recorded(s.Step)
		} else {
			w.done = append(w.done, s.Step)
		}
		if w.unsettled != nil {
			return fail(i, w.unsettled)
		}
	}
	return "", w.sync()
}

// inOrder lists the writer's own steps, of which the last is the history record, and then a plan's.
// The plan's write of the text store goes before the record, which names texts in it.
func inOrder(own, steps []plan.Step) []staged {
	all := make([]staged, 0, len(own)+len(steps))
	for _, step := range own {
		all = append(all, staged{Step: step, own: true})
	}
	removed := map[string]bool{}
	for _, step := range steps {
		if step.Path == state.TextStoreFile && len(own) > 0 {
			all = slices.Insert(all, len(own)-1, staged{Step: step})
			continue
		}
		s := staged{Step: step}
		for dir := step.Path; dir != "." && len(removed) > 0; dir = path.Dir(dir) {
			s.waits = s.waits || removed[dir] && (dir != step.Path || step.Op == plan.Mkdir)
		}
		if step.Op == plan.Remove {
			removed[step.Path] = true
		}
		all = append(all, s)
	}
	return all
}

// failNeighbours fails the other files of a directory that turned out not to
// take new ones. Finding that out for each would take a plan for each.
func (w *writer) failNeighbours(failed *staged, rest []staged, err error) {
	if failed.dir == nil || failed.temp != "" || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS) {
		return
	}
	for _, s := range rest {
		if s.Op != plan.Create && s.Op != plan.Update {
			continue
		}
		if to, linkErr := w.destination(s.Path); linkErr == nil && path.Dir(to) == failed.dir.name && s.Path != failed.Path {
			w.writeErrs[s.Path] = fileio.Fault(s.Path, "write", err)
		}
	}
}

// cleanUp removes the temporary files of a plan that stopped half-way, and syncs
// what is done. A directory that was made for steps that never happened goes too,
// since no record would list it.
func (w *writer) cleanUp(all []staged) {
	recorded := map[string]bool{}
	for i := range all {
		all[i].discard()
		if all[i].Op == plan.Mkdir && all[i].committed {
			recorded[all[i].dir.name] = true
		}
	}
	for _, name := range slices.Backward(w.made) {
		if recorded[name] {
			continue
		}
		if parent := w.folders[path.Dir(name)]; unix.Unlinkat(parent.fd, path.Base(name), unix.AT_REMOVEDIR) == nil {
			w.folders[name].close()
			delete(w.folders, name)
			parent.dirty = true
		}
	}
	err := w.sync()
	if w.syncErr == nil {
		w.syncErr = err
	}
}

// sync puts every changed directory on disk.
func (w *writer) sync() error {
	var flushed *volume
	for _, f := range w.folders {
		var err error
		switch {
		case !f.dirty:
		case f.volume == nil:
			err = fileio.Retry(func() error { return syncDir(f.fd) })
		case f.volume != flushed:
			flushed, err = f.volume, f.volume.sync()
		}
		if err != nil {
			return fileio.Fault(path.Join(w.path, f.name), "sync", err)
		}
		f.dirty = false
	}
	return nil
}

// removeTempFiles removes what killed runs left; under the lock, no temporary
// file is in use. One that cannot be removed is left for a later run.
func (w *writer) removeTempFiles(p plan.Plan) {
	var dirs []string
	if !w.opts.Plain {
		dirs = []string{
			".",
			"agents/admin",
			"specialists/agents",
			"specialists/agents-disabled",
			layout.ClaudeDir,
			layout.StateDir,
			state.HistoryDir,
			layout.StateDir + "/withheld",
		}
	}
	if p.HasTempFiles && w.opts.Plain {
		dirs = []string{layout.SharedDir, layout.SharedDir + "/releases"}
	} else if p.HasTempFiles {
		// Only a run that makes these directories writes in them. If it was killed,
		// its steps there are planned again, or it shows elsewhere.
		dirs = append(dirs, "agents", "specialists", ".git", ".git/info", ".git/refs")
	}
	for _, s := range p.Steps {
		if to, err := w.destination(s.Path); err == nil {
			dirs = append(dirs, path.Dir(to))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if w.seen != nil && w.seen.tidy[dir] {
			continue
		}
		entries, _ := w.List(dir)
		for _, e := range entries {
			if !layout.IsTemp(e.Name) || e.Name == swapListName {
				continue
			}
			if at, err := w.locate(path.Join(dir, e.Name), false, 0); err == nil {
				flags := 0
				if e.Type.IsDir() {
					flags = unix.AT_REMOVEDIR
				}
				_ = unix.Unlinkat(at.dir.fd, at.name, flags)
			}
		}
	}
}
