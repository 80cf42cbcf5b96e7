package handover

import (
	"os/exec"
	"testing"
)

func TestAServersWordsExpandOnlyTheirReferences(t *testing.T) {
	for value, want := range map[string]string{
		"":                          "",
		"${KEY}":                    `a "b" $c`,
		"x${KEY}/${UNSET:-$(no)`}y": `xa "b" $c/$(no)` + "`y",
		"$KEY $(exit) * ~ 'q' \\":   "$KEY $(exit) * ~ 'q' \\",
	} {
		shell := exec.Command("/bin/sh", "-c", `set -- `+shellWord(value)+`; printf '%s|%s' $# "$1"`)
		shell.Env = []string{`KEY=a "b" $c`}
		if got, err := shell.Output(); err != nil || string(got) != "1|"+want {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, want)
		}
	}
}
