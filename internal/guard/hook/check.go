package hook

import (
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// CheckResult is the guard's decision for each path, in the order given.
type CheckResult struct {
	Paths []CheckedPath `json:"paths"`
}

// CheckedPath is the decision that a file tool would get for one path.
type CheckedPath struct {
	Path    string       `json:"path"` // as it was given
	Allowed bool         `json:"allowed"`
	Reason  guard.Reason `json:"reason,omitempty"`
	Rule    string       `json:"rule"`
	Cure    string       `json:"cure,omitempty"`
	Schema  string       `json:"schema,omitempty"`
	Line    int          `json:"line,omitempty"`
}

// Check asks the guard about each path. Without an account it takes the one
// that holds the working directory, or else the one that holds the path.
func Check(account string, paths []string) (result CheckResult, err error) {
	if info, err := os.Stat(account); account != "" && (err != nil || !info.IsDir()) {
		return result, &text.Error{Cause: text.Printable(account) + " is not a directory", Code: text.CodeUnknownAccount}
	}
	for _, name := range paths {
		d := checkPath(account, name)
		result.Paths = append(result.Paths, CheckedPath{name, !d.Blocked(), d.Reason, d.Why(), d.Cure, d.Schema, d.Line})
	}
	return result, nil
}

func checkPath(account, name string) guard.Decision {
	place := guard.PlaceFromEnvironment(account)
	if account == "" {
		place.Dir = "."
	}
	g, err := guard.New(place)
	if err == nil && account == "" && !g.InAccount() {
		if place.Session, err = filepath.Abs(name); err == nil {
			g, err = guard.New(place)
		}
	}
	if err != nil {
		return guard.Failure(err)
	}
	if g.InAccount() {
		scope, _ := sandbox.Find(g.Account(), "") // the guard has met the same errors
		g.Confine(scope.Confinement(Claude, g.IsClient()))
	}
	return g.Files([]effect.Write{{Path: name}})
}
