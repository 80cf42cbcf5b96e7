package boundary

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// scopesABI is the first Landlock that scopes signals and abstract sockets, from Linux 6.12.
const scopesABI = 6

// HasScopes reports whether the kernel can keep signals and abstract sockets inside.
func HasScopes() bool {
	abi, err := landlock.LandlockGetABIVersion()
	return err == nil && abi >= scopesABI
}

// Confine makes this process the user's. What the calling goroutine then starts gains no
// privilege, and reaches no process or abstract socket outside. It needs no namespace.
func Confine(user User, nested Sandbox) error {
	runtime.LockOSThread()
	// Codex's own sandbox maps the user into a further namespace. For root, that takes CAP_SETFCAP.
	var kept uint32
	if user.UID == 0 {
		kept = 1 << unix.CAP_SETFCAP
	}
	for capability := range uintptr(64) {
		if uint64(kept)&(1<<capability) != 0 {
			continue
		}
		// This fails past the last capability, and for a process that has none to lose.
		if unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) != nil {
			break
		}
	}
	if err := Become(user); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return fmt.Errorf("capget: %w", err)
	}
	kept &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	err := errors.Join(
		unix.Capset(&header, &sets[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		// The other threads keep their capabilities, so the command must not trace this process.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	)
	if err != nil {
		return fmt.Errorf("cannot give up the privileges of user %d: %w", os.Geteuid(), err)
	}
	return scope(nested)
}

// setUID leaves the saved user ID, which is the way back.
func setUID(uid int) error { return syscall.Setresuid(uid, uid, -1) }

func scope(nested Sandbox) error {
	if !HasScopes() {
		return nil
	}
	scopes := &landlock.RulesetAttr{Scoped: unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	if nested == LandlockSandbox {
		scopes.HandledAccessFS = landlock.AccessFSRefer
	}
	ruleset, err := landlock.LandlockCreateRuleset(scopes, 0)
	if err != nil {
		return fmt.Errorf("landlock_create_ruleset: %w", err)
	}
	defer unix.Close(ruleset)
	if nested == LandlockSandbox {
		if err := allowMoves(ruleset); err != nil {
			return err
		}
	}
	return os.NewSyscallError("landlock_restrict_self", landlock.LandlockRestrictSelf(ruleset, 0))
}

func allowMoves(ruleset int) error {
	top, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("open", err)
	}
	defer unix.Close(top)
	rule := &landlock.PathBeneathAttr{AllowedAccess: landlock.AccessFSRefer, ParentFd: top}
	return os.NewSyscallError("landlock_add_rule", landlock.LandlockAddPathBeneathRule(ruleset, rule, 0))
}
