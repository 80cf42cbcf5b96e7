package harness

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Host is what hooks depend on outside any account: the programs that they run,
// and the settings of the user and the machine. It reads each once, so it serves
// one run. It is safe for concurrent use, but for Expect.
type Host struct {
	copies       map[string]error // see Expect
	faults       sync.Map         // of ProgramFault
	claude       func() *claude.Machine
	userClaude   func() []Row // the rows of the user's own hooks
	sandboxes    sync.Map     // of userSandbox
	swapped      sync.Map     // of isSwapped
	settled      settledHooks
	checksCopies bool
	installed    func() []Row // of readInstalled
	kernel       func() sandbox.Kernel
}

// NewHost returns the Host of the user who runs this.
func NewHost() *Host {
	host := &Host{
		copies: map[string]error{},
		claude: sync.OnceValue(claude.ReadMachine),
		kernel: sync.OnceValue(sandbox.ProbeKernel),
	}
	host.userClaude = sync.OnceValue(func() []Row { return host.UserStatus(Claude) })
	host.installed = sync.OnceValue(host.readInstalled)
	return host
}

// Expect says that a copy of the guard has been placed, or in a dry run would
// be. With an error, that failed, and so does each account that needs it.
func (host *Host) Expect(program string, err error) {
	host.copies[program] = err
	if err == nil {
		host.faults.Store(program, "")
	}
}

// ProgramFault says why a hook's program would not start, or "".
func (host *Host) ProgramFault(program string) string {
	fault, ok := host.faults.Load(program)
	if !ok {
		fault = programFault(program)
		host.faults.Store(program, fault)
	}
	return fault.(string)
}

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

// program chooses what hooks run: GuardBin, or a program that an earlier
// install named and that still starts, or else the copy.
func (host *Host) program(o Options, earlier hookfile.Call, copyPath string) string {
	switch {
	case o.GuardBin != "":
		return o.GuardBin
	case isNamed(earlier) && host.ProgramFault(earlier.Program) == "":
		return earlier.Program
	}
	return copyPath
}

// Where the copies of this program are, from a root and from a user's home.
const (
	copyInRoot = layout.SharedDir + "/" + guard.Program
	copyInHome = ".local/share/" + guard.Program + "/" + guard.Program
)

// CopyIn is the program that guards the accounts of a root.
func CopyIn(root string) string { return path.Join(root, copyInRoot) }

func copyBeside(accountDir string) string { return CopyIn(path.Dir(accountDir)) }

// HomeCopy is the program of the hooks that are installed with --home.
func HomeCopy() (string, error) {
	home, err := sandbox.UserHome()
	return filepath.Join(home, copyInHome), err
}

// isNamed reports a program that --guard-bin gave, not one of this tool's copies.
func isNamed(c hookfile.Call) bool {
	if c.Account == "" {
		return path.IsAbs(c.Program) && !strings.HasSuffix(c.Program, "/"+copyInRoot) &&
			!strings.HasSuffix(c.Program, "/"+copyInHome)
	}
	return path.IsAbs(c.Program) && c.Program != copyBeside(c.Account)
}

// CheckProgram vets the value of --guard-bin, if there is one, and makes it absolute.
func CheckProgram(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if fault := programFault(abs); fault != "" {
		return "", &text.Error{
			Cause: fault,
			Cure:  "name an installed " + guard.Program + ", or leave --guard-bin out",
			Code:  text.CodeUsage,
		}
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return "", err
	}
	for segment := range strings.SplitSeq(abs+resolved, "/") {
		if segment == "_npx" || strings.HasPrefix(segment, "go-build") {
			return "", &text.Error{
				File:  abs,
				Cause: "it lies in a cache that is cleared without notice",
				Cure:  "leave --guard-bin out, and a lasting copy is made",
				Code:  text.CodeUsage,
			}
		}
	}
	return abs, nil
}
