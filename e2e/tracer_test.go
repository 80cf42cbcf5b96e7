//go:build linux && amd64

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sysCall is one file-system call of the traced binary.
type sysCall struct {
	name      string
	path, to  string // absolute; to is where a rename leads
	changes   bool   // the file system differs afterwards
	ofDir     bool   // it renames a directory
	exchanges bool   // it is a rename that swaps two names
	pid       int
	result    int64 // once it has returned; a negative errno on failure
}

func (c *sysCall) String() string { return strings.TrimSpace(c.name + " " + c.path + " " + c.to) }

// callShapes says where each call names its file: by a descriptor (f), by a
// descriptor and a name (a), by two of those (2), or by a path (p).
var callShapes = map[uint64]struct {
	name    string
	shape   byte
	changes bool
}{
	unix.SYS_OPENAT: {"open", 'a', false}, unix.SYS_OPENAT2: {"open", 'a', false},
	unix.SYS_NEWFSTATAT: {"stat", 'a', false}, unix.SYS_STATX: {"stat", 'a', false}, unix.SYS_FSTAT: {"stat", 'f', false},
	unix.SYS_STAT: {"stat", 'p', false}, unix.SYS_LSTAT: {"stat", 'p', false}, unix.SYS_READLINKAT: {"readlink", 'a', false},
	unix.SYS_READ: {"read", 'f', false}, unix.SYS_PREAD64: {"read", 'f', false}, unix.SYS_GETDENTS64: {"list", 'f', false},
	unix.SYS_FLISTXATTR: {"getxattr", 'f', false}, unix.SYS_FGETXATTR: {"getxattr", 'f', false},
	unix.SYS_FSTATFS: {"statfs", 'f', false},
	unix.SYS_FLOCK:   {"flock", 'f', false}, unix.SYS_CLOSE: {"close", 'f', false},
	unix.SYS_FSYNC: {"fsync", 'f', false}, unix.SYS_FDATASYNC: {"fsync", 'f', false}, unix.SYS_SYNCFS: {"syncfs", 'f', false},
	unix.SYS_WRITE: {"write", 'f', true}, unix.SYS_PWRITE64: {"write", 'f', true}, unix.SYS_FTRUNCATE: {"write", 'f', true},
	unix.SYS_FCHMOD: {"chmod", 'f', true}, unix.SYS_FCHOWN: {"chown", 'f', true},
	unix.SYS_FSETXATTR: {"setxattr", 'f', true}, unix.SYS_FREMOVEXATTR: {"setxattr", 'f', true},
	unix.SYS_MKDIRAT: {"mkdir", 'a', true}, unix.SYS_UNLINKAT: {"unlink", 'a', true},
	unix.SYS_RENAMEAT: {"rename", '2', true}, unix.SYS_RENAMEAT2: {"rename", '2', true},
}

// tracer runs the binary under ptrace, so that a test can step in at any call
// without a hook in the product.
type tracer struct {
	below string // calls on other files pass unseen
	// enter runs while the calling thread is stopped. The call fails with the
	// errno that it returns, without having been made.
	enter func(*sysCall) unix.Errno
	leave func(*sysCall)

	pid     int
	pending map[int]*sysCall // by thread
}

// syscallInfo is the kernel's struct ptrace_syscall_info.
type syscallInfo struct {
	op       uint8
	_        [23]byte
	nrOrRval uint64
	args     [6]uint64
}

func (tr *tracer) run(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	defer shareOneCore(t)()
	stdout, stderr := memoryFile(t), memoryFile(t)
	defer stdout.Close()
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	err := cmd.Start()
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		t.Skip("ptrace is not allowed here")
	}
	must(t, err)
	defer cmd.Process.Release() //nolint:errcheck // follow has reaped it
	tr.pid, tr.pending = cmd.Process.Pid, map[int]*sysCall{}
	code, err := tr.follow()
	if errors.Is(err, unix.EIO) {
		t.Skip("this kernel cannot describe a traced call")
	}
	must(t, err)
	return outcome{code, rewound(t, stdout), rewound(t, stderr)}
}

// follow resumes the threads until the process has ended.
func (tr *tracer) follow() (code int, failure error) {
	for first := true; ; first = false {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-tr.pid, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		case !status.Stopped() && thread == tr.pid:
			return status.ExitStatus(), failure
		case !status.Stopped():
			continue
		}
		signal := status.StopSignal()
		switch {
		case first:
			signal, err = 0, unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		case signal == unix.SIGTRAP|0x80:
			signal, err = 0, tr.stopped(thread)
		case signal == unix.SIGTRAP || signal == unix.SIGSTOP: // a new thread
			signal = 0
		}
		if err == nil {
			err = unix.PtraceSyscall(thread, int(signal))
		}
		if err != nil && !errors.Is(err, unix.ESRCH) { // a thread may die at any time
			failure = err
			_ = unix.Kill(tr.pid, unix.SIGKILL)
		}
	}
}

func (tr *tracer) stopped(thread int) error {
	var info syscallInfo
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		return errno
	}
	if info.op == unix.PTRACE_SYSCALL_INFO_ENTRY {
		call := tr.describe(thread, &info)
		if call == nil {
			return nil
		}
		tr.pending[thread] = call
		if call.result = -int64(tr.enter(call)); call.result == 0 {
			return nil
		}
		return editRegisters(thread, func(r *unix.PtraceRegs) { r.Orig_rax = ^uint64(0) })
	}
	call := tr.pending[thread]
	if call == nil {
		return nil
	}
	delete(tr.pending, thread)
	if call.result != 0 {
		return editRegisters(thread, func(r *unix.PtraceRegs) { r.Rax = uint64(call.result) })
	}
	call.result = int64(info.nrOrRval)
	if tr.leave != nil {
		tr.leave(call)
	}
	return nil
}

func (tr *tracer) describe(thread int, info *syscallInfo) *sysCall {
	known, ok := callShapes[info.nrOrRval]
	if !ok {
		return nil
	}
	call, args := &sysCall{name: known.name, changes: known.changes, pid: tr.pid}, info.args
	switch known.shape {
	case 'f':
		call.path = tracedPath(thread, int32(args[0]), 0)
	case 'p':
		call.path = tracedPath(thread, unix.AT_FDCWD, args[0])
	case '2':
		call.to = tracedPath(thread, int32(args[2]), args[3])
		fallthrough
	default:
		call.path = tracedPath(thread, int32(args[0]), args[1])
	}
	if info.nrOrRval == unix.SYS_OPENAT && args[2]&(unix.O_CREAT|unix.O_TRUNC) != 0 {
		call.name, call.changes = "create", true
	}
	if !strings.HasPrefix(call.path+"/", tr.below+"/") {
		return nil
	}
	if call.name == "rename" {
		moved, err := os.Lstat(call.path)
		call.exchanges = info.nrOrRval == unix.SYS_RENAMEAT2 && args[4]&unix.RENAME_EXCHANGE != 0
		call.ofDir = err == nil && moved.IsDir()
	}
	return call
}

// tracedPath joins a descriptor of the thread and a name in its memory, if any.
func tracedPath(thread int, fd int32, address uint64) string {
	var name []byte
	if address != 0 {
		name = make([]byte, 1024)
		local := unix.Iovec{Base: &name[0], Len: uint64(len(name))}
		_, _ = unix.ProcessVMReadv(thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(name)}}, 0)
		if name, _, _ = bytes.Cut(name, []byte{0}); filepath.IsAbs(string(name)) {
			return filepath.Clean(string(name))
		}
	}
	link := fmt.Sprintf("/proc/%d/fd/%d", thread, fd)
	if fd == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", thread)
	}
	dir, _ := os.Readlink(link)
	return filepath.Join(dir, string(name))
}

func editRegisters(thread int, edit func(*unix.PtraceRegs)) error {
	var registers unix.PtraceRegs
	if err := unix.PtraceGetRegs(thread, &registers); err != nil {
		return err
	}
	edit(&registers)
	return unix.PtraceSetRegs(thread, &registers)
}

func memoryFile(t testing.TB) *os.File {
	fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
	must(t, err)
	return os.NewFile(uintptr(fd), "output")
}

func rewound(t testing.TB, f *os.File) string {
	data, err := io.ReadAll(io.NewSectionReader(f, 0, 1<<30))
	must(t, err)
	return string(data)
}

// shareOneCore keeps this thread and its children on the core that it is on.
// Waking another core at each stop makes tracing several times slower.
func shareOneCore(t testing.TB) (undo func()) {
	var all, one unix.CPUSet
	var core uint32
	must(t, unix.SchedGetaffinity(0, &all))
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0)
	one.Set(int(core))
	_ = unix.SchedSetaffinity(0, &one)
	return func() { _ = unix.SchedSetaffinity(0, &all) }
}
