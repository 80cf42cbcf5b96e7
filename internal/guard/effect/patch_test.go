package effect

import (
	"strings"
	"testing"
)

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n*** Delete File: c\n*** End Patch")
	f.Fuzz(func(t *testing.T, patch string) {
		writes := Patch(patch + "\n*** Add File: last")
		if len(writes) == 0 || writes[len(writes)-1] != (Write{Path: "last"}) {
			t.Fatalf("the last header was lost: %v", writes)
		}
		for _, w := range writes[:len(writes)-1] {
			if w.Path == "" || !strings.Contains(patch, w.Path) {
				t.Fatalf("it writes %q", w.Path)
			}
		}
	})
}
