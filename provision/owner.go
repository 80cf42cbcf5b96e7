package provision

import (
	"fmt"
	"math"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

const cureOwner = "give USER or USER:GROUP, by name or number"

// resolveOwner looks up "USER[:GROUP]" for the account at dir, and gives nil for "".
func resolveOwner(spec, dir string) (*account.Owner, error) {
	if spec == "" {
		return nil, nil
	}
	owner, err := lookupOwner(spec)
	if err != nil {
		return nil, badOwnerFlag(err)
	}
	return &owner, checkOwner(owner, spec, dir)
}

func badOwnerFlag(err error) error {
	return &text.Error{Cause: "--owner: " + text.Printable(err.Error()), Cure: cureOwner, Code: text.CodeUsage}
}

// checkOwner refuses an account that is there and is somebody else's: handing a
// tenant's files to another user is no side effect of provisioning.
func checkOwner(owner account.Owner, spec, dir string) error {
	hasGroup := strings.Contains(spec, ":")
	var st unix.Stat_t
	if unix.Stat(dir, &st) == nil {
		if int(st.Uid) == owner.UID && (int(st.Gid) == owner.GID || !hasGroup) {
			return nil
		}
		return &text.Error{
			File:  dir,
			Cause: fmt.Sprintf("it exists and belongs to %d:%d, not to %s", st.Uid, st.Gid, text.Printable(spec)),
			Cure:  "leave out the owner, or hand it over first with chown -R",
			Code:  text.CodeUnsupported,
		}
	}
	if uid := os.Geteuid(); uid != 0 && (uid != owner.UID || hasGroup && !inGroup(owner.GID)) {
		return &text.Error{
			File:  dir,
			Cause: "only root can make an account for another user or group",
			Cure:  "run as root, or leave out the owner",
			Code:  text.CodePermission,
		}
	}
	return nil
}

func inGroup(gid int) bool {
	groups, _ := os.Getgroups() // without them, only the effective group counts
	return gid == os.Getegid() || slices.Contains(groups, gid)
}

// lookupOwner gives a user their primary group, or if the user is only a
// number, the group of that number.
func lookupOwner(spec string) (owner account.Owner, err error) {
	userName, groupName, hasGroup := strings.Cut(spec, ":")
	uid, gid := userName, userName
	if u, err := user.Lookup(userName); err == nil {
		uid, gid = u.Uid, u.Gid
	} else if u, err := user.LookupId(userName); err == nil {
		gid = u.Gid
	}
	if hasGroup {
		gid = groupName
		if g, err := user.LookupGroup(groupName); err == nil {
			gid = g.Gid
		}
	}
	if owner.UID, err = parseID("user", uid); err == nil {
		owner.GID, err = parseID("group", gid)
	}
	return owner, err
}

func parseID(what, id string) (int, error) {
	n, err := strconv.ParseUint(id, 10, 32)
	if err != nil || n == math.MaxUint32 { // to chown, that number means "leave it"
		return 0, fmt.Errorf("there is no %s %q", what, id)
	}
	return int(n), nil
}
