//go:build dist

package dist

import (
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type machine struct{ goos, goarch, npmCPU string }

var machines = []machine{
	{"darwin", "amd64", "x64"}, {"darwin", "arm64", "arm64"}, {"linux", "amd64", "x64"}, {"linux", "arm64", "arm64"},
}

func thisMachine() machine {
	return machines[slices.IndexFunc(machines, func(m machine) bool { return m.goos == runtime.GOOS && m.goarch == runtime.GOARCH })]
}

func (m machine) binary() string { return binaryFor(m.goos, m.goarch) }

func TestChecksumsCoverEveryFile(t *testing.T) {
	entries, err := os.ReadDir(built(""))
	must(t, err)
	var want []string
	for _, entry := range entries {
		if name := entry.Name(); name != "SHA256SUMS" {
			want = append(want, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, built(name)))), name))
		}
	}
	got := slices.Sorted(strings.Lines(read(t, built("SHA256SUMS"))))
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestBinariesAreStaticAndStamped(t *testing.T) {
	for _, m := range machines {
		t.Run(m.goos+"-"+m.goarch, func(t *testing.T) {
			info, err := buildinfo.ReadFile(m.binary())
			must(t, err)
			contains(t, info.String(), "CGO_ENABLED=0", "GOOS="+m.goos, "GOARCH="+m.goarch)
			if !strings.Contains(read(t, m.binary()), version+"\x00") {
				t.Errorf("it does not hold the version %s", version)
			}
			if strings.Contains(info.String(), "blackfriday") {
				t.Error("it links cobra/doc, whose start-up cost every guard call would pay")
			}
			if m.goos != "linux" {
				return // on macOS every program loads the system's library
			}
			file, err := elf.Open(m.binary())
			must(t, err)
			defer file.Close()
			if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Error("it is linked dynamically")
			}
		})
	}
}

func TestBinariesDoTheJob(t *testing.T) {
	emulators := map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"}
	for _, m := range machines {
		t.Run(m.goos+"-"+m.goarch, func(t *testing.T) {
			start := []string{m.binary()}
			switch {
			case m == thisMachine():
			case m.goos == "linux" && runtime.GOOS == "linux":
				need(t, emulators[m.goarch])
				start = []string{emulators[m.goarch], m.binary()}
			default:
				t.Skip("this machine cannot run it")
			}
			u := newUser(t)
			contains(t, u.run(append(start, "--version")...), " "+version+"\n")
			u.doTheJob(start...)
			if m == thisMachine() { // An emulated program cannot start itself again.
				u.startsIsolated(start...)
			}
		})
	}
}
