package account

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Owner is a user and a group.
type Owner struct{ UID, GID int }

func ownerOf(st *unix.Stat_t) Owner { return Owner{int(st.Uid), int(st.Gid)} }

func (o Owner) isOurs() bool { return o == Owner{os.Geteuid(), os.Getegid()} }

// setOn sets the owner and mode of something just made. A replacement must get
// its group too; something new may keep ours if we are no member of the other.
func (o Owner) setOn(fd int, mode uint32, replacing bool) error {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return err
	}
	if now := ownerOf(&st); now != o {
		err := unix.Fchown(fd, o.UID, o.GID)
		switch {
		case err == nil:
		case !errors.Is(err, unix.EPERM):
			return err
		case replacing || now.UID != o.UID:
			return &text.Error{
				Cause: fmt.Sprintf("it must belong to user %d and group %d, and this user cannot give it to them", o.UID, o.GID),
				Cure:  "run as root, or as that user if they are in that group", Err: err,
			}
		}
	}
	have := uint32(st.Mode) & modeBits //nolint:unconvert // 16 bits on macOS
	if fileio.TypeOf(&st) != 0 {
		mode |= have & unix.S_ISGID // a shared directory hands its group down
	}
	if have == mode {
		return nil
	}
	return unix.Fchmod(fd, mode)
}

const modeBits = 0o7777

// copyAttributes carries extended attributes, and with them access lists, over
// to a file's replacement. Security labels are the system's to give, so failing
// to copy one is no error.
func copyAttributes(from, to int) error {
	names, err := readSized(func(buf []byte) (int, error) { return unix.Flistxattr(from, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := dropInheritedAccess(to); err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		value, err := readSized(func(buf []byte) (int, error) { return unix.Fgetxattr(from, name, buf) })
		if err == nil {
			err = unix.Fsetxattr(to, name, value, 0)
		}
		if err != nil && !strings.HasPrefix(name, "security.") && !strings.HasPrefix(name, "com.apple.") {
			return err
		}
	}
	return nil
}

// readSized calls once for the size and once for the bytes.
func readSized(get func([]byte) (int, error)) ([]byte, error) {
	size, err := get(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buf := make([]byte, size)
	if size, err = get(buf); err != nil {
		return nil, err
	}
	return buf[:size], nil
}
