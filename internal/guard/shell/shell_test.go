package shell

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// playground holds a.txt, b.txt, dir/ and src/inner.
func playground(t testing.TB) Start {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"a.txt", "b.txt", "dir/keep", "src/inner"} {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return Start{Dir: dir, Env: map[string]string{"HOME": "/home/u"}, Watched: "tool"}
}

// spell gives "-x" for a removal, "~x" for a change, "x/**" for a tree, and
// "x/?" for an unknown name in a folder.
func spell(dir string, writes []effect.Write) string {
	var all []string
	for _, w := range writes {
		name := filepath.Clean(w.Path)
		if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
			name = rel
		}
		name = [...]string{effect.Remove: "-", effect.Modify: "~"}[w.Op] + name
		if w.Tree {
			name += "/**"
		}
		if w.Inside {
			name += "/?"
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

var commands = [][2]string{
	// Redirects.
	{`echo x > f; echo x >> g; echo x >| h; ls &> i; ls &>> j; ls 2> k; cat <> l; ls >& m`, "f g h i j k l m"},
	{`ls 2>&1 >&2 >&- < a.txt > /dev/null 2> /dev/stderr > /dev/fd/3`, ""},
	{"cat > f <<EOF\nrm g > h\nEOF", "f"},
	{"cat <<EOF\n$(rm f)\nEOF", "-f"},
	{"cat <<'EOF'\n$(rm f)\nEOF", ""},
	{`{ echo; } > f; while :; do :; done > g; exec 3> h`, "f g h"},
	{`echo > "a b"; echo > 'c'\ d; echo > $'e\x41'`, "a b c d eA"},

	// Mentions and reads.
	{`cat f; grep -r x . | sort; echo "rm f > g" 'tee h' # > i`, ""},
	{`[[ a > b ]]; (( a > b )); git commit -m "mv a b"; sed s/a/b/ f; perl -ne print f`, ""},
	{`dd if=f; curl -s u; curl -o - u; wget -O- u; wget -qO - u; command -v rm; bash -n -c 'rm f'; sudo -l rm f`, ""},
	{`f() { rm x; }`, ""},

	// Writers.
	{`tee -a f g < a.txt`, "f g"},
	{`rm -f -- -x f; rm -rf d; rmdir e; unlink g`, "--x -f -d/** -e -g"},
	{`touch -r a.txt -d now f; touch -c g; truncate -s 0 h`, "f ~g h"},
	{`mkdir -m 700 d; mkdir -p dir e/f`, "d e/f"},
	{`cp a.txt f; cp a.txt dir; cp a.txt b.txt d; cp -t e a.txt; cp -T src dir`, "f dir/a.txt d/a.txt d/b.txt e/a.txt dir"},
	{`mkdir new && cp a.txt new`, "new new/a.txt"},
	{`cp -r src/. dir; cp -a src dir/`, "dir/inner dir/src"},
	{`cp --parents src/inner dir`, "dir/src/inner"},
	{`mv a.txt f`, "-a.txt/** f"},
	{`ln -s /x/y; ln -sf a.txt f; ln -s a.txt dir`, "y f dir/a.txt"},
	{`install -m 644 a.txt f; install -d d e`, "f d e"},
	{`setfacl -m u::- f; setfacl -Rb d; setfacl --test -x u:a g`, "~f ~d/**"},
	{`chmod 600 f; chmod -x g; chmod -R u+w d; chown u:g h; chmod --reference=a.txt i`, "~f ~g ~d/** ~h ~i"},
	{`dd if=a.txt of=f; dd of=~/g`, "f /home/u/g"},
	{`sed -i s/a/b/ f; sed -Ei -e s/a/b/ g; sed -i '' s/a/b/ h; sed --in-place=.bak -f a.txt i`, "~f ~g ~h ~i i.bak"},
	{`perl -pi -e s/a/b/ f; perl -i.bak -pe s/a/b/ g; perl -Mstrict -e 1 h`, "~f ~g g.bak"},
	{`curl -sSLo f u; curl --output g u; curl --output-dir d -o h u; curl -H -o u; wget -qO i u; wget --output-document=j u`, "f g d/h i j"},
	// These programs are not run for real in package guard's test.
	{`yq -i .a=1 f; yq e -i .a=1 g h; yq -yi .a=1 i j; yq -iP k; yq .a l; yq -i -I 4 .a=1 m`, "~f ~g ~i ~j ~k ~m"},
	{`npx -y prettier@3 --config c --write f; pnpm prettier -w g; npm exec -- prettier --check h; eslint -c c --fix i; eslint --fix-dry-run j`, "~f ~g ~i"},
	{`bzip2 f; bzip2 -c g; xz h`, "-f -h"},
	{`shfmt -w f; shfmt -d g; biome --write h; markdownlint --fix i; markdownlint j`, "~f ~h ~i"},
	{`mdformat f; mdformat --check g; gofmt -w h; gofmt -l i; sd a b j; sd -p a b k; ruby -pi -e x l`, "~f ~h ~j ~l"},
	{`dos2unix f; dos2unix -i g; unix2dos -n h i; trash j`, "~f i -j"},
	{"ed -s f <<< $'1d\\nw'; ed -s g <<< p; vim -es -c 's/a/b/|wq' h; vim +wq i; vim j", "~f ~h ~i"},
	{`unzip a.zip -d d; unzip a.zip f -x g -d e; unzip -l a.zip h; zip -r i.zip j; gunzip k.gz`, "d/? e/f i.zip -k.gz k"},
	{`pandoc -t html -o f g; gpg -o h -d i; openssl enc -in j -out k; \time -o l ls`, "f h k l"},
	{`scp a.txt host:f; scp -P 22 host:dir/g .; rsync -e ssh a.txt host:; rsync host:h i`, "g i"},
	{`/bin/rm f; \rm g; "rm" h`, "-f -g -h"},

	// What is seen through.
	{`a && rm f || rm g; ls | tee h & (rm i); echo $(rm j) <(rm k); time rm l; ! rm m`, "-f -g h -i -j -k -l -m"},
	{`if a; then rm f; elif b; then rm g; else rm h; fi; case x in x) rm i;; esac`, "-f -g -h -i"},
	{`for n in f g; do rm "$n"; done; until a; do rm h; done; for ((;;)); do rm i; done`, "-f -g -h -i"},
	{`cd dir && rm f; cd ..; rm g; cd; rm h; cd -; rm i`, "-dir/f -g -/home/u/h -i"},
	{`(cd dir; rm f); rm g; cd dir | cat; rm h`, "-dir/f -g -h"},
	{`pushd dir; rm f; popd; rm g`, "-dir/f -g"},
	{`cd dir || exit 1; rm f`, "-dir/f"},
	{`rm ~/f "$HOME/g" ${HOME}/h "$PWD/i" $(pwd)/j '~'/k`, "-/home/u/f -/home/u/g -/home/u/h -i -j -~/k"},
	{`env -i A=1 rm f; sudo -u root rm g; command rm h; nohup rm i; timeout -s KILL 5 rm j; nice -n 1 sudo env rm k`, "-f -g -h -i -j -k"},
	{`env -C dir rm f; rm g`, "-dir/f -g"},
	{`sh -c 'rm f'; bash -lc "cd dir; rm g"; bash -o pipefail -c 'rm "$1"' _ h; eval rm i; bash <<< 'rm j'`, "-f -dir/g -h -i -j"},
	{"bash <<'EOF'\nrm f\nEOF", "-f"},
	{`n=f; rm $n; export m=dir; rm "$m/g"; p=x.md; rm "${p%.md}.txt" "${p:-y}"`, "-f -dir/g -x.txt -x.md"},
	{`rm *.txt {f,g}`, "-a.txt -b.txt -f -g"},
	{`f() { rm "$1"; f "$1"; } ; g() { rm "$1"; }; g x`, "-x"},
	{"rm f\nrm (", "-f"},
	{"rm f\nls )", "-f"},

	// What cannot be known.
	{`rm $X "$(ls)" "$X/f" $X/*; $X f; cd "$X" && rm g`, ""},
	{`rm -r dir/$X "./$X"`, "-dir/? -./?"},
	{`rm -r "./${X:1}" "./${X#?}" ./${X:+} "./${X//?/}" ./$((X))`, "-./? -./? -./? -./? -./?"},
	{`n=f; read n; rm $n`, ""},
	{`n=f; if a; then n=g; fi; rm $n`, ""},
	{`if a; then cd dir; fi; rm f`, ""},
	{`cd dir || rm f`, ""},
	{`for n in *; do [ "$n" = x ] && rm "$n"; done; for n in f g; do case $n in f) continue; esac; rm $n h; done`, "-h"},
	{`for n in f g; do [[ $n == f ]] || rm $n; done; for n in h i; do [ -f $n ] && [ $X ] && rm $n; done`, "-h -i"},
}

func TestWhatACommandWrites(t *testing.T) {
	in := playground(t)
	for _, c := range commands {
		effects, err := Analyse(c[0], in)
		if got := spell(in.Dir, effects.Writes); got != c[1] || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestCallsOfTheWatchedProgram(t *testing.T) {
	effects, err := Analyse(`tool a; echo tool b; sudo /bin/tool c d; npx -y tool@1 e; toolbox f`, playground(t))
	if want := [][]string{{"a"}, {"c", "d"}, {"e"}}; err != nil || !slices.EqualFunc(effects.Runs, want, slices.Equal) {
		t.Errorf("got %q, %v", effects.Runs, err)
	}
}

const samplePatch = `*** Begin Patch
*** Add File: new file
+*** Add File: content
  *** Delete File: old
*** Update File: from
*** Move to: to
@@
 *** Add File: context
*** Update File: edited
@@
-a
*** End Patch`

func TestPatch(t *testing.T) {
	const want = "new file -old -from to edited"
	for _, patch := range []string{samplePatch, strings.ReplaceAll(samplePatch, "\n", "\r\n")} {
		if got := spell("/", effect.Patch(patch)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	in := playground(t)
	for _, command := range []string{"cd dir && apply_patch <<'EOF'\n" + samplePatch + "\nEOF", "cd dir; applypatch '" + samplePatch + "'"} {
		effects, err := Analyse(command, in)
		if got := spell(in.Dir+"/dir", effects.Patched); got != want || err != nil {
			t.Errorf("%s\ngot %q, %v", command, got, err)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, opening := range []string{"( ", "$(", "{ ", "${a:-", "if a; then "} {
		if _, err := Analyse(strings.Repeat(opening, 200_000), playground(t)); !errors.Is(err, errTooDeep) {
			t.Errorf("%q: got %v", opening, err)
		}
	}
}

func TestCommandsThatMultiplyEndAndAreStillRead(t *testing.T) {
	testenv.Long(t)
	in := playground(t)
	for _, command := range []string{
		strings.Repeat("for a in 1 2 3 4 5 6 7 8 9; do ", 30) + ":" + strings.Repeat("; done", 30),
		"a=x" + strings.Repeat("; a=$a$a", 100),
		"(" + strings.Repeat("cd a; pushd .; ", 5000) + ")",
		"f() { f; f; f; f; f; f; f; f; }; f",
		`a='eval "$a;$a;$a;$a"'; eval "$a"`,
		"command " + strings.Repeat("{a,b}", 60),
		"command {1..9999999999}",
		strings.Repeat("true && ", 2000) + "true",
	} {
		effects, err := Analyse(command+"; rm last", in)
		if got := spell(in.Dir, effects.Writes); got != "-last" || err != nil {
			t.Errorf("%.60s: got %.60q, %v", command, got, err)
		}
	}
}

func FuzzAnalyse(f *testing.F) {
	for _, c := range commands {
		f.Add(c[0])
		for part := range strings.SplitSeq(c[0], ";") {
			f.Add(part)
		}
	}
	for _, command := range []string{"chgrp g f", "gsed -i p f", "env -Srm\tf", `r"m" f`, "ls 2>&1x", "npx tool@1", "apply_patch '*** Add File: f'"} {
		f.Add(command)
	}
	in := playground(f)
	f.Fuzz(func(t *testing.T, command string) {
		effects, _ := Analyse(command, in)
		for _, w := range append(effects.Writes, effects.Patched...) {
			if !filepath.IsAbs(w.Path) || !known(w.Path) {
				t.Fatalf("it writes %q", w.Path)
			}
		}
	})
}
