package provision

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Conflict is one disagreement between an operator and a template, in every account that has it.
type Conflict struct {
	Path string `json:"path"` // as resolve takes it
	// The three versions of the lines, each line with its newline.
	Base     string `json:"base"`
	Operator string `json:"operator"`
	Template string `json:"template"`
	HasBase  bool   `json:"hasBase"` // without one, it is not known who changed what
	// Note says why there are no lines to show, as for a file that is a link.
	Note   string          `json:"note,omitempty"`
	Places []ConflictPlace `json:"places"`
}

// ConflictPlace is where a conflict stands in one account.
type ConflictPlace struct {
	Account string `json:"account"`
	Path    string `json:"path"` // a disabled specialist's is its parked one
	First   int    `json:"first"`
	Last    int    `json:"last"`
}

// ConflictsSummary counts what Conflicts read.
type ConflictsSummary struct {
	Accounts   int `json:"accounts"`
	Conflicted int `json:"conflicted"` // accounts
	Conflicts  int `json:"conflicts"`  // equal ones count once
	Failed     int `json:"failed"`
}

// OpenConflicts is the result of Conflicts.
type OpenConflicts struct {
	Conflicts []Conflict       `json:"conflicts"` // the commonest first
	Failures  []plan.Result    `json:"failures"`  // accounts whose conflicts are not all known
	Summary   ConflictsSummary `json:"summary"`
	Error     string           `json:"error,omitempty"`
	Code      text.ErrorCode   `json:"code,omitempty"`
}

// Conflicts lists the conflicts that upgrades have left open. It needs no platform.
func Conflicts(ctx context.Context, w fleet.Walk) (OpenConflicts, error) {
	open := OpenConflicts{Conflicts: []Conflict{}, Failures: []plan.Result{}}
	index := map[conflictIdentity]int{}
	opts := fleet.Options{Write: fleet.ReadOnly}
	summary, err := fleet.Each(ctx, w, opts, release.Conflicts, func(r plan.Result, found []release.Conflict) {
		if r.Outcome == plan.Failed {
			open.Failures = append(open.Failures, r)
		}
		open.Summary.Conflicted += min(1, len(found))
		for _, c := range found {
			id := conflictIdentity{c.Key, joinLines(c.Base), joinLines(c.Ours), joinLines(c.Theirs), c.Note, c.HasBase}
			if _, seen := index[id]; !seen {
				index[id] = len(open.Conflicts)
				open.Conflicts = append(open.Conflicts, id.conflict())
			}
			same := &open.Conflicts[index[id]]
			same.Places = append(same.Places, ConflictPlace{r.Account, c.Path, c.First, c.Last})
		}
	})
	slices.SortStableFunc(open.Conflicts, func(a, b Conflict) int {
		return cmp.Or(len(b.Places)-len(a.Places), cmp.Compare(a.Path, b.Path))
	})
	open.Summary.Accounts, open.Summary.Failed = summary.Accounts, summary.Failed
	open.Summary.Conflicts = len(open.Conflicts)
	if err == nil && summary.Failed > 0 {
		accounts := text.Count(summary.Failed, "account")
		err = fmt.Errorf("the conflicts of %s could not all be read; the log above gives each cause", accounts)
		err = text.WithCode(open.Failures[0].Code, err)
	}
	if err != nil {
		open.Error, open.Code = err.Error(), text.CodeOf(err)
	}
	return open, err
}

// conflictIdentity is what equal conflicts have in common.
type conflictIdentity struct {
	path, base, operator, template, note string
	hasBase                              bool
}

func (id conflictIdentity) conflict() Conflict {
	return Conflict{
		Path: id.path, Base: id.base, Operator: id.operator, Template: id.template, HasBase: id.hasBase, Note: id.note,
	}
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Resolve settles the conflicts of one file: with take by the template's text,
// else by the file as it is. The path is from the account, or leads through it.
// An account that has the file but no conflict in it is unchanged.
func Resolve(
	ctx context.Context, w fleet.Walk, write fleet.Write, path string, take bool, report func(plan.Result),
) (plan.Summary, error) {
	resolve := upgrade.Resolve{Path: filepath.Clean(path), Side: merge.Ours, SkipUnknown: w.All}
	if take {
		resolve.Side = merge.Theirs
	}
	if inside, ok := pathBelow(w.Paths[0], path); ok && !w.All && templates.KindOf(resolve.Path) == nil {
		resolve.Path = inside
	}
	opts := write.As("resolve")
	opts.Subject = resolve.Path
	anywhere := false
	summary, err := fleet.Each(ctx, w, opts, resolve.Plan, func(r plan.Result, known bool) {
		anywhere = anywhere || known
		report(r)
	})
	if err == nil && !anywhere && summary.Failed == 0 {
		err = &text.Error{
			File:  w.Paths[0],
			Code:  text.CodeNoConflict,
			Cause: fmt.Sprintf("no account there has a conflict in %q", path),
			Cure:  "conflicts --all lists the paths",
		}
	}
	return summary, err
}

func pathBelow(dir, path string) (string, bool) {
	dir, errDir := filepath.Abs(dir)
	path, errPath := filepath.Abs(path)
	rel, err := filepath.Rel(dir, path)
	return rel, cmp.Or(errDir, errPath, err) == nil && filepath.IsLocal(rel)
}
