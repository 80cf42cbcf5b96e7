package boundary

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// Become makes this process the user's for good.
func Become(user User) error {
	if user.UID == os.Geteuid() {
		return nil
	}
	err := errors.Join(syscall.Setgroups(user.Groups), syscall.Setgid(user.GID), syscall.Setuid(user.UID))
	if err != nil {
		return fmt.Errorf("cannot become user %d: %w", user.UID, err)
	}
	return nil
}

// ActAs does some work with the user's access to files. The outer process is root again
// afterwards, since only root can stop a job of root's together with the command.
func ActAs(user User, work func() error) error {
	if user.UID == os.Geteuid() {
		return work()
	}
	groups, err := syscall.Getgroups()
	caller := User{UID: os.Geteuid(), GID: os.Getegid(), Groups: groups}
	err = errors.Join(err, syscall.Setgroups(user.Groups), syscall.Setgid(user.GID), setUID(user.UID))
	if err != nil {
		return fmt.Errorf("cannot become user %d: %w", user.UID, err)
	}
	return errors.Join(work(), setUID(caller.UID), syscall.Setgid(caller.GID), syscall.Setgroups(caller.Groups))
}

// Adopt gives this process a working directory and an environment.
func Adopt(dir string, env []string) error {
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // One without a name is dropped.
	}
	return os.Chdir(dir)
}
