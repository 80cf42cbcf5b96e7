package sandbox

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processStart gives the latest time at which a process can have started, and
// a name that no other process has.
func processStart(pid int) (at time.Time, id string, ok bool) {
	const startField, tick = 19, 10 * time.Millisecond // counted from the field after the program's name
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var uptime unix.Timespec
	if len(fields) <= startField || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return at, "", false
	}
	ticks, err := strconv.ParseInt(fields[startField], 10, 64)
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // it only makes the name more certain
	age := time.Duration(uptime.Nano()) - time.Duration(ticks+1)*tick
	return time.Now().Add(-age), strconv.Itoa(pid) + "-" + fields[startField] + "-" + strings.TrimSpace(string(boot)), err == nil
}

// childAttr ends the command with its parent, as if the two were one process.
func childAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
