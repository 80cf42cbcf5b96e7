package hooks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Where the copies of this program are, from a root and from a user's home.
const (
	copyInRoot = guard.SharedDir + "/" + guard.Program
	copyInHome = ".local/share/" + guard.Program + "/" + guard.Program
)

// CopyIn is the program that guards the accounts of a root.
func CopyIn(root string) string { return path.Join(root, copyInRoot) }

func copyBeside(accountDir string) string { return CopyIn(path.Dir(accountDir)) }

// CheckProgram vets the value of --guard-bin, and makes it absolute.
func CheckProgram(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if fault := programFault(abs); fault != "" {
		return "", errors.New(fault + "; name an installed " + guard.Program + ", or leave --guard-bin out")
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return "", err
	}
	for segment := range strings.SplitSeq(abs+resolved, "/") {
		if segment == "_npx" || strings.HasPrefix(segment, "go-build") {
			return "", &text.Error{File: abs, Cause: "it lies in a cache that is cleared without notice", Cure: "leave --guard-bin out, and a lasting copy is made"}
		}
	}
	return abs, nil
}

// programFault says why a hook's program would not start, or "".
func programFault(program string) string {
	info, err := os.Stat(program)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "the program " + program + " is missing"
	case err != nil:
		return "the program " + program + " cannot be reached"
	case !info.Mode().IsRegular() || info.Mode()&0o111 == 0:
		return "the program " + program + " is not executable"
	case info.Size() == 0:
		return "the program " + program + " is empty"
	}
	return ""
}

// RefreshCopy makes the copy in a root the same as the program at source. It
// reports whether that took a write, or in a dry run would.
func RefreshCopy(ctx context.Context, root, source string, dryRun bool) (bool, error) {
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return copyAnywhere(ctx, CopyIn(root), source, dryRun) // for a root's first account
	}
	return copyProgram(ctx, root, copyInRoot, source, dryRun)
}

// RestoreCopy is RefreshCopy for a copy that is missing or cannot start. One of
// another version stays.
func RestoreCopy(ctx context.Context, root, source string, dryRun bool) (bool, error) {
	if programFault(CopyIn(root)) == "" {
		return false, nil
	}
	return RefreshCopy(ctx, root, source, dryRun)
}

// RefreshHomeCopy is RefreshCopy for the copy that HomeCopy names.
func RefreshHomeCopy(ctx context.Context, source string, dryRun bool) (bool, error) {
	program, err := HomeCopy()
	if err != nil {
		return false, err
	}
	return copyAnywhere(ctx, program, source, dryRun)
}

// copyAnywhere also makes the directories above the copy.
func copyAnywhere(ctx context.Context, program, source string, dryRun bool) (bool, error) {
	dir, rest, err := account.Locate(program)
	if err != nil {
		return false, err
	}
	return copyProgram(ctx, dir, rest, source, dryRun)
}

// HomeCopy is the program of the hooks that are installed with --home.
func HomeCopy() (string, error) { return userPath("", copyInHome, "") }

const (
	programMode  fs.FileMode = 0o755
	programLimit             = 1 << 28
)

func copyProgram(ctx context.Context, dir, name, source string, dryRun bool) (bool, error) {
	program, err := readProgram(source)
	if err != nil {
		return false, fmt.Errorf("the guard cannot be copied to %s: %w", path.Join(dir, name), err)
	}
	opts := fleet.Options{DryRun: dryRun, AnyDir: true, Account: account.Options{Plain: true, Limit: programLimit}}
	result, _ := fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) {
		d.Fail(d.Write(plan.Put{Path: name, Data: program, Mode: programMode, Why: why}))
	}))
	if result.Err != nil {
		return false, fmt.Errorf("the guard cannot be copied into %s: %w", text.Printable(dir), result.Err)
	}
	return result.Outcome == plan.Changed, nil
}

// readProgram gives the bytes of source. On Linux those of the running program
// can be had even after an installer has removed its file.
func readProgram(source string) (string, error) {
	if source == "" {
		return "", errors.New("no " + guard.Program + " program was named to copy")
	}
	if self, _ := os.Executable(); runtime.GOOS == "linux" && source == self {
		source = "/proc/self/exe"
	}
	if fault := programFault(source); fault != "" {
		return "", errors.New(fault)
	}
	data, err := os.ReadFile(source)
	return string(data), err
}
