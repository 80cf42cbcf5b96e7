package sandbox

import (
	"errors"
	"fmt"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readRights    = landlock.AccessFSReadFile
	inPlaceRights = landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	folderRights  = inPlaceRights | landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSRefer |
		landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSym | landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo
	addRights = inPlaceRights | landlock.AccessFSMakeDir | landlock.AccessFSMakeReg
	// Nothing grants these: a device node would be a way to the disk.
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock
)

func landlockABI() (abi int, cause string) {
	abi, err := landlock.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.ENOSYS):
		return 0, "this kernel has no Landlock, or a container's filter hides it"
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, "Landlock was switched off when this kernel started"
	case err != nil:
		return 0, "Landlock does not answer: " + err.Error()
	}
	return abi, ""
}

// openResolved opens a path whose links were resolved, and fails if one has appeared since.
func openResolved(name string) (int, error) {
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, name, how)
}

// confineThread puts the calling thread, which must be locked, under the rules for good.
func (r *Rules) confineThread() error {
	handled := uint64(folderRights | deviceRights)
	if len(r.Hidden) > 0 {
		handled |= readRights
	}
	ruleset, err := landlock.LandlockCreateRuleset(&landlock.RulesetAttr{HandledAccessFS: handled}, 0)
	if err != nil {
		return fmt.Errorf("landlock_create_ruleset: %w", err)
	}
	defer func() { _ = unix.Close(ruleset) }()
	allow := func(fd int, rights uint64) error {
		rights &= handled
		if rights == 0 {
			return nil
		}
		return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
	}
	for _, g := range r.Grants {
		fd, err := openResolved(g.Path)
		if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENOMEM) {
			return fmt.Errorf("open %s: %w", g.Path, err)
		} else if err != nil {
			continue // it is gone or out of reach, and so stays closed
		}
		err = allow(fd, g.rights(fd))
		_ = unix.Close(fd)
		if errors.Is(err, unix.ENOMEM) {
			return fmt.Errorf("landlock_add_rule %s: %w", g.Path, err)
		}
	}
	allowStreams(allow)
	if err := errors.Join(r.shutOutTracers(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	if err := landlock.LandlockRestrictSelf(ruleset, 0); err != nil {
		return fmt.Errorf("landlock_restrict_self: %w", err)
	}
	return nil
}

func (g Grant) rights(fd int) uint64 {
	var st unix.Stat_t
	switch {
	case g.Access == Write:
		return folderRights | readRights
	case g.Access == Add:
		return addRights | readRights
	case g.Access == Read:
		return readRights
	case g.kind != deviceGrant && (unix.Fstat(fd, &st) != nil || st.Nlink > 1):
		return 0 // a rule holds for every name of a file
	}
	return inPlaceRights | readRights
}

// allowStreams lets a command open again, as /dev/stdout does, the files and
// terminals that it inherits. Pipes and sockets need no rule.
func allowStreams(allow func(fd int, rights uint64) error) {
	const mostStreams = 10 // those that a shell's redirect can name
	for fd := range mostStreams {
		var st unix.Stat_t
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		if unix.Fstat(fd, &st) != nil || st.Mode&unix.S_IFMT == unix.S_IFDIR {
			continue
		}
		if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); flags&unix.O_ACCMODE == unix.O_RDONLY {
			_ = allow(fd, readRights)
		} else {
			_ = allow(fd, inPlaceRights|readRights)
		}
	}
}

// clientCapabilities are those that a client's command keeps under root: enough to work on files, processes
// and ports. Several others can read another process's environment, the disk or the network's traffic.
const clientCapabilities = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE

// shutOutTracers keeps the command from tracing this thread, which is in its
// Landlock domain but shares its memory and environment with threads that are not.
func (r *Rules) shutOutTracers() error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("prctl: %w", err)
	}
	header, had := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &had[0]); err != nil {
		return fmt.Errorf("capget: %w", err)
	}
	keep := ^uint64(1 << unix.CAP_SYS_PTRACE)
	if r.client {
		keep = clientCapabilities
	}
	caps := had
	for i := range caps {
		mask := uint32(keep >> (32 * i))
		caps[i].Effective &= mask
		caps[i].Permitted &= mask
		caps[i].Inheritable &= mask
	}
	if caps == had {
		return nil
	}
	return unix.Capset(&header, &caps[0])
}
