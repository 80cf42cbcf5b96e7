package boundary

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// become makes this process the user's for good.
func become(user User) error {
	if user.UID == os.Geteuid() {
		return nil
	}
	err := errors.Join(syscall.Setgroups(user.Groups), syscall.Setgid(user.GID), syscall.Setuid(user.UID))
	if err != nil {
		return fmt.Errorf("cannot become user %d: %w", user.UID, err)
	}
	return nil
}

// ActAs gives this process the user's access to files until back is called. The outer process
// goes back before it waits, since only root can stop a job of root's together with the command.
func ActAs(user User) (back func() error, err error) {
	if user.UID == os.Geteuid() {
		return func() error { return nil }, nil
	}
	err = errors.Join(syscall.Setgroups(user.Groups), syscall.Setgid(user.GID), setUID(user.UID))
	if err != nil {
		return nil, fmt.Errorf("cannot become user %d: %w", user.UID, err)
	}
	return func() error { return setUID(0) }, nil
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
