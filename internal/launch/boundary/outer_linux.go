package boundary

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWIPC

// Boundary is a set of namespaces whose init process waits for its command.
type Boundary struct {
	// SeesProcesses is set where the host does not allow a second /proc, as in some
	// containers. The command then sees the command lines of all processes.
	SeesProcesses bool

	user    User
	pid     int
	channel *channel
	err     error
}

// Open begins to make the namespaces, so that the caller can plan meanwhile.
// Only root may name another user than itself.
func Open(user User) *Boundary {
	b := &Boundary{user: user}
	b.err = b.startInit(namespaces | unix.CLONE_NEWPID)
	return b
}

// Ready waits for the namespaces. The error is an UnavailableError if the host forbids them.
func (b *Boundary) Ready() error {
	err := b.awaitInit()
	if err == nil {
		return nil
	}
	b.SeesProcesses = true
	b.err = b.startInit(namespaces)
	return b.awaitInit()
}

func (b *Boundary) awaitInit() error {
	if b.err != nil {
		return b.err
	}
	verb, args := b.channel.receive()
	if verb == sayReady {
		return nil
	}
	b.Close()
	if verb == "" {
		return errors.New("the process that sets up the namespaces has ended")
	}
	return &UnavailableError{args[0]}
}

func (b *Boundary) startInit(flags uintptr) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(pair[1])
	// The socket keeps its number, so that it displaces no stream that the command is to inherit.
	if _, err := unix.FcntlInt(uintptr(pair[1]), unix.F_SETFD, 0); err != nil {
		return os.NewSyscallError("fcntl", err)
	}
	attr := &syscall.SysProcAttr{
		Cloneflags:  flags,
		UidMappings: identity(os.Geteuid(), b.user.UID),
		GidMappings: identity(os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP},
	}
	if b.user.UID != os.Geteuid() {
		attr.GidMappings = identity(append([]int{os.Getegid(), b.user.GID}, b.user.Groups...)...)
		attr.GidMappingsEnableSetgroups = true
	}
	argv := append([]string{initPrefix + strconv.Itoa(pair[1])}, os.Args[1:]...)
	b.pid, err = syscall.ForkExec("/proc/self/exe", argv, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		unix.Close(pair[0])
		return unavailable(err)
	}
	b.channel = newChannel(pair[0])
	hello := []string{sayHello}
	for _, id := range append([]int{os.Getpid(), b.user.UID, b.user.GID}, b.user.Groups...) {
		hello = append(hello, strconv.Itoa(id))
	}
	b.channel.send(hello...)
	return nil
}

// identity maps each ID to itself.
func identity(ids ...int) (mappings []syscall.SysProcIDMap) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		mappings = append(mappings, syscall.SysProcIDMap{ContainerID: id, HostID: id, Size: 1})
	}
	return mappings
}

func unavailable(err error) error {
	return &UnavailableError{"this host does not allow user and mount namespaces (" + err.Error() + ")"}
}

// Probe returns an UnavailableError if this process may not make the namespaces.
// Unlike Open, it works in any program.
func Probe() error {
	// The child unshares, changes a mount, and only then fails to find its program.
	attr := &syscall.SysProcAttr{Unshareflags: namespaces}
	_, err := syscall.ForkExec("/dev/null/none", nil, &syscall.ProcAttr{Sys: attr})
	if !errors.Is(err, unix.ENOTDIR) {
		return unavailable(err)
	}
	if err := unix.MountSetattr(-1, "", 0, &unix.MountAttr{}); errors.Is(err, unix.ENOSYS) {
		return &UnavailableError{oldKernel}
	}
	return nil
}

const oldKernel = "this kernel cannot make a tree of mounts read-only, which needs Linux 5.12"

// Close ends an init process that was given no command.
func (b *Boundary) Close() {
	if b.channel != nil {
		b.channel.file.Close()
		b.channel = nil
		wait(b.pid)
	}
}

// Run has the init process run a command, and returns how that ended. If the init
// process fails before, it says why on standard error, and the status is its own.
func (b *Boundary) Run(c Command) syscall.WaitStatus {
	channel := b.channel
	b.channel = nil // Close must not wait for an init process that lingers.
	signals := catchSignals()
	channel.send(append([]string{sayCommand, c.Program, c.Dir, string(c.Nested)}, c.Env...)...)
	mounts := []string{sayMounts}
	for _, m := range c.Mounts {
		mounts = append(mounts, string(m.Kind), m.Path, m.Target)
	}
	channel.send(mounts...)

	defer reclaimTerminal()
	messages := channel.messages()
	for {
		select {
		case sig := <-signals:
			channel.send(saySignal, strconv.Itoa(int(sig.(syscall.Signal))))
		case m := <-messages:
			switch m.verb {
			case sayStopped:
				stopWithCommand()
			case sayLingers:
				return syscall.WaitStatus(number(m.args[0]))
			case sayEnded:
				wait(b.pid)
				return syscall.WaitStatus(number(m.args[0]))
			default:
				return wait(b.pid)
			}
		}
	}
}

func wait(pid int) (status syscall.WaitStatus) {
	for {
		if _, err := syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status
		}
	}
}
