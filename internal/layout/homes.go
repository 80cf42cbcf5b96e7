package layout

// The private homes of a client's account, as paths from its directory.
const (
	// HomesDir holds both homes, and a .gitignore that keeps them out of git. It is no stray.
	HomesDir = ".home"
	// HarnessHome is HOME for what run starts. It holds logins and transcripts, so it is closed to the agent's tools
	// and to its shell, for reading too.
	HarnessHome = HomesDir + "/harness"
	// HandoverDir holds the files that run has made for the starts that are running.
	HandoverDir = HarnessHome + "/.handover"
	// ShellHome is HOME for the commands in the sandbox. Nothing outside the sandbox may run what it holds.
	ShellHome = HomesDir + "/shell"
)

// UserHomeVariable names the user's real home, wherever HOME has been pointed at a private one.
const UserHomeVariable = "SITEDESK_USER_HOME"
