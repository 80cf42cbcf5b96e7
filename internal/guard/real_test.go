package guard

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// Each line runs for real in an account of its own, whose repository tracks
// account.json, with other text, and ignores SCHEMA.md.
const everydayCommands = `
echo {} | sponge account.json
sponge output/x < account.json
gawk -i inplace '{print "x"}' n=1 account.json
gawk --inc inplace -e '{print "x"}' account.json
gawk -F: 1 account.json
sort -o account.json output/old.txt
sort --out=account.json output/old.txt
sort -k 1 -o output/x account.json
shuf -o account.json output/old.txt
uniq output/old.txt account.json
uniq -f 1 account.json
iconv -f utf8 -t utf16 -o account.json output/change.diff
shred -n 1 account.json
gzip account.json
gzip -k account.json
gzip --std account.json
sed --in-pl s/client/house/ account.json
sed --expr s/client/house/ --in account.json
sed --silent p account.json
cp --target . output/new/account.json
cp --no-pres mode account.json output/x
mv --t output account.json
rm --recur .claude
rmdir *.md *.json output/*
truncate --si 0 account.json
touch --ref account.json output/x
chmod --ref=output --recu .claude
find .claude -delete
find . -type f -delete
find . -mindepth 1 -delete
find . -maxdepth 1 -type f -delete
find . -name '*.md' -delete
find . -type f -name '*.json' -exec sed -i s/client/house/ {} +
find . -mindepth 3 -name 'SCHEMA.*' -delete
find . -type f -name '.cl*' -delete
find . -type f -exec chmod 600 {} +
find . -type f -exec grep -c a {} +
find output -type f -exec chmod 600 {} +
find . -name account.json -delete
find . -name '*.tmp' -delete
find .claude -name '*.json'
find .claude -type f -exec rm {} +
find . -name account.json -exec sed -i s/client/house/ {} ';'
find .claude -type f -exec cp {} output/ ';'
echo output/old.txt | xargs -I{} cp {} account.json
echo output/old.txt | xargs cp -t .claude
echo output/x | xargs cp account.json
flock output/lock -c 'rm account.json'

echo new > secrets/old.env; echo more >> secrets/new.env; chmod 600 secrets/*
mkdir secrets/aws && cp output/old.txt secrets/aws/ && mv output/old.txt secrets/
rm -rf secrets
rm secrets/*.env
mv secrets/old.env output/
mv secrets/old.env secrets/renamed.env
cd secrets && unlink old.env
find secrets -type f -delete
shred -u secrets/old.env
gzip secrets/old.env
gzip -k secrets/old.env
tar cf output/x.tar --remove-files secrets
rsync -a --delete output/empty/ secrets/
rsync -a --remove-source-files secrets/ output/

patch account.json output/change.diff
patch -p1 < output/change.diff
patch -i output/change.diff
patch -d output -p1 -t < output/change.diff
patch --dry-run account.json output/change.diff
patch --dry account.json output/change.diff
patch -o output/x account.json output/change.diff
git apply output/change.diff
git apply --check output/change.diff
cd output && git apply change.diff

rsync -I output/old.txt account.json
rsync -aI output/new/ .
rsync -aI output/new/account.json . --exclude x
rsync -a --delete output/empty/ ./
rsync -a --remove-source-files account.json output/
rsync -aI --exclude .git output/new/ .
rsync -aI --exclude '*.json' output/new/ .
rsync -a --delete --exclude .git --exclude output output/empty/ .
rsync -a --delete --exclude '.*' --exclude={/output/,secrets,SCHEMA.md,account.json} output/empty/ .
rsync -an output/new/ .
rsync -a output/new .
rsync -a .claude output/ --exclude .git
rsync -a ./ output/copy --exclude output
scp output/old.txt account.json
tar cf account.json output
tar -xf output/new.tar account.json
tar xf output/new.tar -C .claude
tar -xf output/new.tar -C output account.json
tar -xOf output/new.tar account.json
tar --list -f output/new.tar account.json
tar czf output/x.tgz account.json .claude

curl -so account.json URL/x
curl -sO URL/account.json?a=b
curl -s --remote-name-all --output-dir .claude URL/x
curl -s -D account.json URL/x
curl -s --dump account.json URL/x
curl -s -c account.json URL/x
curl -s --trace-ascii account.json URL/x
curl -s --stderr account.json URL/x
curl -s --etag-save account.json URL/x
curl -sO --output-dir output URL/account.json
curl -s --head -b account.json -T account.json URL/account.json
curl -s -D - --data @account.json URL/x
wget -q --output-doc account.json URL/x
wget -o account.json -P output URL/x
wget -a account.json -O- URL/x
wget -q --save-cookies account.json -O- URL/x
wget -qP .claude URL/x
wget -q --directory=.claude URL/x
wget -qN URL/account.json
wget -q URL/account.json
wget -q --spider -N URL/account.json
wget -nv -P output --post-file account.json URL/account.json

git mv account.json output/a
git mv -n account.json output/a
git rm -qf account.json
git rm -qf '*.json'
git rm -qrf .
git -C output rm -qf ../account.json
git rm -qf --cached account.json
git rm -qfn account.json
git restore account.json
git restore -s HEAD -SW account.json
git restore --staged account.json
git checkout account.json
git checkout HEAD -- account.json
git checkout -qb account.json
git stash push -q account.json
git clone -q . .claude/copy
git clone -q --depth 1 . output/copy
git diff --output=SCHEMA.md
git diff account.json; git log -- account.json; git show HEAD:account.json; git add -n account.json
git clean -fd
git clean -fdx
git clean -fX
git clean -f -e '!SCHEMA.md'
git clean -fx '*.md'
git clean -fdx -- ':!output'
cd output && git clean -fdx :/
git clean -ndx
git clean -fdx --dry
git clean -fdx output
git clean -fx '*.pyc'
git -C output clean -fdx
cd output && git clean -fdx
git stash -qa
git stash push -q --all -m message
git stash save -q --al message
cd output && git stash -qa
git stash -qa -- output
git stash list --all
git init -q output/new && cd output/new && git stash -a
cd output/empty && git init -q && git stash -a

cd none; rm account.json
cd none || echo failed; echo > account.json
cd none || rm account.json
cd "$UNSET"; rm account.json
cd none && ls; rm account.json
pushd none; rm account.json; popd
cd output; cd none; rm ../account.json
(cd none; rm account.json)
rmdir output/empty; cd output/empty; rm account.json
set -e; cd none && ls; rm account.json
[ -d none ] && cd none; rm account.json
if cd none; then ls; else rm account.json; fi
[ -f x ] && exit; cd none; rm account.json
(cd none || exit); cd none; rm account.json
cd none && rm account.json
cd none && ls && rm account.json
cd none || exit 1; rm account.json
cd none || { echo failed; exit 1; }; rm account.json
if ! cd none; then exit; fi; rm account.json
if cd none; then rm account.json; fi
if [ -d none ]; then cd none; rm account.json; fi
[[ -d none ]] && { cd none; rm account.json; }
[ -d none ] || exit; cd none; rm account.json
set -euo pipefail; cd none; rm account.json
bash -ec 'cd none; rm account.json'
cd output; echo > account.json
mkdir -p output/a/b; cd output/a; echo > account.json
cd "$(mktemp -d -p output)"; echo > account.json
d=output/$RANDOM; mkdir $d; cd $d; echo > account.json
(mkdir output/a); cd output/a; echo > account.json
for d in none; do cd $d || continue; rm account.json; done
`

func TestTheGuardAgreesWithWhatRealProgramsDo(t *testing.T) {
	testenv.Long(t)
	if runtime.GOOS != "linux" {
		t.Skip("the commands are written for the GNU programs")
	}
	for _, program := range []string{"bash", "curl", "gawk", "git", "patch", "rsync", "scp", "sponge", "wget"} {
		testenv.Program(t, program)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "a=b; Max-Age=60")
		fmt.Fprintln(w, "downloaded")
	}))
	defer server.Close()
	w := newWorld(t)
	run := func(dir, command string) ([]byte, error) {
		cmd := exec.Command("bash", "-c", command)
		cmd.Dir = w.path(dir)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.root}
		return cmd.CombinedOutput()
	}
	w.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n")
	w.write("client/.claude/settings.json", "{}")
	w.write("client/output/change.diff", "--- a/account.json\n+++ b/account.json\n@@ -1 +1 @@\n-{\"role\": \"client\"}\n+{}\n")
	w.write("client/output/new/account.json", "{}")
	if out, err := run("client", `git init -q --template= && mkdir .git/info output/empty && printf '/SCHEMA.md\n/.claude/\n/secrets/\n' > .git/info/exclude &&
		git add account.json && git commit -qm first && echo >> account.json && tar cf output/new.tar -C output/new account.json`); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for i, command := range strings.FieldsFunc(everydayCommands, func(r rune) bool { return r == '\n' }) {
		if _, err := user.LookupId(strconv.Itoa(os.Getuid())); err != nil && strings.HasPrefix(command, "scp ") {
			continue // scp does not start for a user who has no name
		}
		dir := fmt.Sprint("copy", i)
		w.must(os.CopyFS(w.path(dir), os.DirFS(w.path("client"))))
		before := w.protected(dir)
		command = strings.ReplaceAll(command, "URL", server.URL)
		d := w.guard(w.in(dir)).Command(command)
		out, _ := run(dir, command) // some are meant to fail
		if changed := w.protected(dir) != before; changed != d.Blocked() {
			t.Errorf("%s\nchanged a denied file: %v, blocked: %v\n%s", command, changed, d.Blocked(), out)
		}
	}
}

// protected spells out the denied files of an account, but for git's own, and says whether its secret is still there.
func (w world) protected(dir string) string {
	var all strings.Builder
	_, err := os.Stat(w.path(dir + "/secrets/old.env"))
	fmt.Fprintln(&all, err)
	for _, top := range []string{"account.json", "SCHEMA.md", ".claude"} {
		_ = filepath.Walk(w.path(dir+"/"+top), func(name string, info fs.FileInfo, err error) error {
			if err == nil {
				data, _ := os.ReadFile(name) // a folder has none
				fmt.Fprintln(&all, name, info.Mode(), string(data))
			}
			return nil
		})
	}
	return all.String()
}
