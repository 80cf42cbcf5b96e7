//go:build dist

package dist

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// block is the one shell block of a page that holds the given text.
func block(t *testing.T, page, text string) string {
	t.Helper()
	for _, block := range codeBlocks(t, page, "sh") {
		if strings.Contains(block, text) {
			return block
		}
	}
	t.Fatalf("%s shows no command with %q", page, text)
	return ""
}

func (u user) follow(page, text string) string {
	u.Helper()
	return u.run("bash", "-euc", block(u.T, page, text))
}

func TestManualInstallsABinary(t *testing.T) {
	if thisMachine() != (machine{"linux", "amd64", "x64"}) {
		t.Skip("the page shows Linux on amd64")
	}
	u := newUser(t)
	u.with("HOME="+u.dir).in(checkout).follow("docs/reference/install.md", "sha256sum")
	contains(t, u.run(u.path(".local/bin/"+program), "--version"), version)
}

func TestManualVendorsTheTarballs(t *testing.T) {
	u := newNpmUser(t).with("npm_config_offline=true")
	contains(t, u.with("HOME="+u.dir).in(checkout).follow("docs/reference/install.md", "npm install"), "reconcile")

	project := u.in(u.path("admin"))
	must(t, os.RemoveAll(project.path("node_modules")))
	project.run("npm", "ci")
	contains(t, project.run(project.path(launcher), "--version"), version)
	for _, m := range machines {
		contains(t, read(t, project.path("package-lock.json")), "file:vendor/"+filepath.Base(tarball(m.npmPackage())))
	}
}

func TestManualInstaller(t *testing.T) {
	u := newNodeProject(t)
	need(t, "jq")
	u.write("smoke-test", "#!/bin/sh\nwhile read -r dir; do grep -q agent-denied \"$dir/SCHEMA.md\" || exit 1; done\n")
	must(t, os.Chmod(u.path("smoke-test"), 0o755))
	contains(t, u.follow("docs/callers.md", "npx"), "\n+"+denyFence, "undo --all")
	must(t, os.RemoveAll(u.path("node_modules")))
	u.guards("sh", "-c", u.hook(olderAccount))
}

func TestManualAdminRoute(t *testing.T) {
	u := newNodeProject(t)
	u.write("route.mjs", codeBlocks(t, "docs/callers.md", "js")[0])
	got := u.run("node", "--input-type=module", "--eval", `
		import { setSpecialist } from "./route.mjs";
		const id = "1a2b3c4d-no-fence";
		for (const request of [[id, "estimator", false], [id, "estimator", true], [id, "nobody", false], ["..", "x", true],
			["nobody", "x", true], ["9c0d1e2f-broken-store", "bookkeeper", false], [id, "", true]]) {
			const { code, body } = await setSpecialist(process.cwd() + "/accounts", ...request);
			console.log(code, body.error ?? body.withheld.length, JSON.stringify(body).includes("/"));
		}`)
	want := "200 1 false\n200 0 false\n404 unknown-specialist false\n400 usage false\n" +
		"404 unknown-account false\n409 store-unreadable false\n400 usage false\n"
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestManualStartsAnAgent(t *testing.T) {
	u := newNodeProject(t)
	u.write("ask.mjs", codeBlocks(t, "docs/callers.md", "js")[1])
	u.write("stand-in/claude", "#!/bin/sh\necho \"$(cat) in ${PWD##*/}\"\ngrep -o 'Admin agent' ~/.claude/rules/*.md\n")
	must(t, os.Chmod(u.path("stand-in/claude"), 0o755))
	got := u.run("node", "--input-type=module", "--eval", `
		import { provision } from "sitedesk-account";
		import { ask } from "./ask.mjs";
		process.env.PATH = process.cwd() + "/stand-in:" + process.env.PATH;
		await provision("fresh/acme");
		process.stdout.write(await ask("fresh/acme", "--hello"));
		await ask("fresh/nobody", "x").catch((error) => console.log(error.message.includes("ended with 2")));`)
	if want := "--hello in acme\nAdmin agent\ntrue\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
