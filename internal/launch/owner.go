package launch

import (
	"os"
	"os/user"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// runner is the user that an isolated command runs as.
type runner struct {
	boundary.User
	name  string   // set if it is not the caller
	homes []string // the real homes of the caller and of this user
}

// findRunner returns the caller, or for root the owner of the account.
func findRunner(account string) (runner, error) {
	r := runner{
		User:  boundary.User{UID: os.Geteuid(), GID: os.Getegid()},
		homes: []string{os.Getenv(layout.UserHomeVariable), os.Getenv("HOME")},
	}
	if caller, err := user.LookupId(strconv.Itoa(r.UID)); err == nil {
		r.homes = append(r.homes, caller.HomeDir)
	}
	var st unix.Stat_t
	if err := unix.Stat(account, &st); err != nil {
		return r, fileio.Fault(account, "read", err)
	}
	if r.UID != 0 || st.Uid == 0 {
		return r, nil
	}
	r.UID, r.GID, r.name = int(st.Uid), int(st.Gid), strconv.Itoa(int(st.Uid))
	owner, err := user.LookupId(r.name)
	if err != nil {
		// An owner without an entry gets the account's group, but never root's.
		if r.GID == 0 {
			r.GID = r.UID
		}
		return r, nil
	}
	r.name, r.homes = owner.Username, append(r.homes, owner.HomeDir)
	groups, _ := owner.GroupIds() // Without /etc/group there is only the owner's own.
	for _, id := range append(groups, owner.Gid) {
		r.GID, err = strconv.Atoi(id)
		if err != nil {
			return r, err
		}
		r.Groups = append(r.Groups, r.GID)
	}
	return r, nil
}
