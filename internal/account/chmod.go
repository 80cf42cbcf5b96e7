package account

import (
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// chmod changes only the bits in which the step's two sides differ. The others
// stay, and with the group's bits so does an access list.
func (s *staged) chmod() error {
	fd, err := fileio.OpenAt(s.dir.fd, s.name, unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return err
	}
	added, cleared := s.After.Mode&^s.Before.Mode, s.Before.Mode&^s.After.Mode
	// A hard link may lead out of the account.
	if added != 0 && fileio.TypeOf(&st) != fs.ModeDir && st.Nlink > 1 {
		return &text.Error{Cause: "it has another name, so its mode is not widened", Cure: "change the mode yourself"}
	}
	return unix.Fchmod(fd, uint32(st.Mode)&modeBits&^uint32(cleared)|uint32(added)) //nolint:unconvert // 16 bits on macOS
}
