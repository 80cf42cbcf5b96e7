package effect

import "testing"

// The fuzz target of package shell holds Inert to what the parser finds.
func TestInert(t *testing.T) {
	for command, want := range map[string]bool{
		"": true, "ls -la *.txt": true, `cd x && grep -r "form" . 2>/dev/null | sort`: true, "make 2>&1": true, "git status --rm-not": true,
		"ls > f": false, "ls 2>/dev/null.txt": false, "/bin/rm f": false, "a|tee f": false, "$X f": false, "my-tool x": false,
	} {
		if got := Inert(command, "my-tool"); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}
