package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Paths here are from the root's layout.SharedDir.
const (
	releasesDir   = "releases"
	releaseSuffix = ".texts"
	whyRelease    = "release"
)

func releasePath(id string) string { return releasesDir + "/" + id + releaseSuffix }

// Root is a root's releases and its index of them. It reads each once, and is
// safe for concurrent use.
type Root struct {
	Dir string // absolute

	mu       sync.Mutex
	loaded   map[string]loaded
	index    *Index
	indexErr error
	grew     bool
}

type loaded struct {
	platform *templates.Platform
	err      error
	stored   bool // Store has been called for it
}

// Open reads nothing yet. The directory need not exist.
func Open(dir string) *Root {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return &Root{Dir: dir, loaded: map[string]loaded{}}
}

var rootOptions = account.Options{Plain: true, Limit: harness.MaxProgram}

func (r *Root) sharedDir() string { return filepath.Join(r.Dir, layout.SharedDir) }

// read shows the shared directory, which is empty if it does not exist. It does
// not open the root, which a tenant may be unable to list.
func (r *Root) read(inspect func(*plan.Draft) error) error {
	dir, err := account.Open(r.sharedDir(), rootOptions)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		dir, err = account.Absent(r.sharedDir()), nil
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	return text.InDir(r.sharedDir(), inspect(plan.NewDraft(r.sharedDir(), dir)))
}

// write plans under the root's lock. The draft is of the root, or of the nearest
// directory above it that exists; prefix leads from there to the shared directory.
func (r *Root) write(ctx context.Context, planner func(d *plan.Draft, prefix string) error) (err error) {
	step := func(d *plan.Draft, prefix string) error {
		_, _ = d.List(filepath.Clean(prefix)) // for the temporary files of a killed run
		_, _ = d.List(prefix + releasesDir)
		return planner(d, prefix)
	}
	idle := false // a tenant, who may be unable to open the root, can find that much
	_ = r.read(func(d *plan.Draft) error {
		d.Fail(step(d, ""))
		p := d.Finish()
		idle = len(p.Steps)+len(p.Errors) == 0 && !p.HasTempFiles
		return nil
	})
	if idle {
		return nil
	}
	dir, rest := r.Dir, ""
	if _, err = os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if dir, rest, err = account.Locate(dir); err != nil {
			return err
		}
	}
	prefix := filepath.Join(rest, layout.SharedDir) + "/"
	opts := fleet.Options{AnyDir: true, Account: rootOptions}
	result, _ := fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) { d.Fail(step(d, prefix)) }))
	return result.Err
}

// Load returns a stored release, which it checks against its id.
func (r *Root) Load(id string) (*templates.Platform, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l, known := r.loaded[id]
	if !known {
		l.err = r.read(func(d *plan.Draft) (err error) {
			l.platform, err = readRelease(d, id)
			return err
		})
		r.loaded[id] = l
	}
	return l.platform, l.err
}

func readRelease(d *plan.Draft, id string) (*templates.Platform, error) {
	const cure = "upgrade with that release's --platform stores it again"
	if !IsID(id) {
		return nil, &text.Error{
			Cause: fmt.Sprintf("%q is not a release", id),
			Cure:  "give twelve hex digits, as platform list shows them, or current",
			Code:  text.CodeUnknownRelease,
		}
	}
	_, stored, err := d.Read(releasePath(id))
	switch {
	case err != nil:
		return nil, err
	case !stored:
		return nil, &text.Error{
			File:  releasePath(id),
			Cause: "the release " + id + " is not stored",
			Cure:  "platform list shows those that are; " + cure,
			Code:  text.CodeUnknownRelease,
		}
	}
	files, err := state.ReadTexts(d, releasePath(id))
	if errors.Is(err, state.ErrNewerFormat) {
		return nil, err
	}
	if templates.Files(files).ID() != id {
		return nil, &text.Error{
			File:  releasePath(id),
			Cause: "the release " + id + " is damaged: its content has another id",
			Cure:  cure,
			Code:  text.CodeDamagedState,
		}
	}
	return templates.FromFiles(templates.Files(files))
}

// Store makes a platform a release of the root, or mends the stored one. It tries once.
func (r *Root) Store(ctx context.Context, p *templates.Platform) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.loaded[p.ID()]
	if !l.stored {
		l = loaded{platform: p, stored: true}
		l.err = r.write(ctx, func(d *plan.Draft, prefix string) error {
			_, stored, _ := d.Type(prefix + releasePath(p.ID()))
			r.grew = r.grew || !stored
			return state.WriteTexts(d, prefix+releasePath(p.ID()), state.Texts(p.Files()), whyRelease, plan.Main)
		})
		if l.err == nil {
			l.err = r.storePlugins(ctx, p)
		}
		r.loaded[p.ID()] = l
	}
	return l.err
}

// Grew reports whether Store has met a release that was not stored yet.
func (r *Root) Grew() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.grew
}

// StoreErr is why Store failed, if it has.
func (r *Root) StoreErr(id string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.loaded[id]; l.stored {
		return l.err
	}
	return nil
}

// Stored is a release in the store.
type Stored struct {
	ID   string
	Time time.Time // when it was stored
}

// List returns the stored releases, oldest first.
func (r *Root) List() (all []Stored, err error) {
	err = r.read(func(d *plan.Draft) error {
		entries, err := d.List(releasesDir)
		for _, e := range entries {
			id, isRelease := strings.CutSuffix(e.Name, releaseSuffix)
			info, err := os.Lstat(filepath.Join(r.sharedDir(), releasesDir, e.Name))
			if err == nil && isRelease && IsID(id) {
				all = append(all, Stored{id, info.ModTime()})
			}
		}
		return err
	})
	slices.SortFunc(all, func(a, b Stored) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

// Drop removes stored releases, but none that the index has come to need meanwhile.
func (r *Root) Drop(ctx context.Context, ids []string) error {
	return r.write(ctx, func(d *plan.Draft, prefix string) error {
		index, err := readIndex(d, prefix)
		for _, id := range ids {
			if err == nil && !slices.Contains(index.Needs(), id) {
				err = d.Remove(prefix+releasePath(id), whyRelease, plan.Main)
			}
		}
		return err
	})
}
