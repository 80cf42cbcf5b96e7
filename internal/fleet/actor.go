package fleet

import (
	"cmp"
	"os"
	"os/user"
	"strconv"
)

// ActorVariable names who is behind a run that is given no actor.
const ActorVariable = "SITEDESK_ACTOR"

// defaultActor is the value of ActorVariable, or else the user who ran sudo, or else the user.
func defaultActor() string {
	if actor := cmp.Or(os.Getenv(ActorVariable), os.Getenv("SUDO_USER")); actor != "" {
		return actor
	}
	uid := strconv.Itoa(os.Getuid())
	if u, err := user.LookupId(uid); err == nil {
		return u.Username
	}
	return uid
}
