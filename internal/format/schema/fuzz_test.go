package schema

import (
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

var fuzzSeeds = []string{
	"",
	template,
	"\x16\x0e\x1d\x11\x12\x18\x1c\x19\x14\x0f\x14\x1e\x14\x11\x1a\x10\x1d\x11\x1b",
	"# A\r\n\r\n  ''''Allowed-Top-Level\r\n  projects/ \r\n\r\n  ''''\r\nNext\r\n---\r\n",
	"'''allowed-top-level\nold\n'''\n<!-- sitedesk:buckets:start -->\n| `old/` | x |\n<!--sitedesk: buckets :end-->\ntail",
	"- '''agent-denied-top-level\n  secrets  keys\n  '''\n\n'''max-depth\na 3\n'''\n",
	"<!-- sitedesk:declared-files:start -->\n'''declared-files\na.json\tp\n'''\n<!-- sitedesk:declared-files:end -->\n~~~\n'''allowed-top-level\n~~~\n",
}

// soundDoc returns nil for a file that the tool refuses to rewrite.
func soundDoc(raw string) *Doc {
	if doc, err := Parse(raw); err == nil && doc.Check() == nil {
		return doc
	}
	return nil
}

func rowNames(d *Doc, kind FenceKind) (names []string) {
	for _, r := range d.Rows(kind) {
		names = append(names, r.Name)
	}
	return names
}

func FuzzBackfill(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(ticks(seed))
	}
	from := soundDoc(ticks(template))
	f.Fuzz(func(t *testing.T, raw string) {
		doc := soundDoc(plantest.Expand(raw, plantest.SchemaPieces...))
		if doc == nil {
			return
		}
		next := doc
		if filled, changed := doc.Backfill(from); changed {
			if next = soundDoc(filled); next == nil {
				t.Fatalf("it can no longer be read: %q", filled)
			}
		}
		for _, name := range slices.Concat(rowNames(from, Denied), rowNames(doc, Denied)) {
			if _, denied := next.Find(Denied, name); !denied {
				t.Fatalf("%q is not denied in %q", name, next.Text)
			}
		}
		same := 0
		for same < len(doc.Text) && doc.Text[same] == next.Text[same] {
			same++
		}
		if !strings.HasSuffix(next.Text, doc.Text[same:]) || !slices.Equal(rowNames(doc, Allowed), rowNames(next, Allowed)) {
			t.Fatalf("more than an insertion: %q", next.Text)
		}
	})
}

func FuzzMergeRegions(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(ticks(seed), "a|b `c`", "x | <!-- y \\")
	}
	from := soundDoc(ticks(template))
	f.Fuzz(func(t *testing.T, raw, name, purpose string) {
		doc := soundDoc(plantest.Expand(raw, plantest.SchemaPieces...))
		if doc == nil || CheckName(name) != "" {
			return
		}
		var want Listings
		for kind, prefix := range [...]string{OwnedDirs: "d", Buckets: "", DeclaredFiles: "f"} {
			want[kind] = NewListing(RegionKind(kind), []Entry{{Name: prefix + name, Plugin: "p", Purpose: purpose}})
		}
		merged, changed := doc.MergeRegions(want, from)
		if !changed {
			return
		}
		next := soundDoc(merged)
		if next == nil {
			t.Fatalf("it can no longer be read: %q", merged)
		}
		for kind, listing := range want {
			name, listed := listing.entries[0].Name, next.Listed(RegionKind(kind))
			if _, allowed := next.Find(Allowed, name); len(listed) != 1 || listed[0].Name != name || allowed != (len(doc.Rows(Allowed)) > 0) {
				t.Fatalf("%q is listed as %q, allowed %v, in %q", name, listed, allowed, merged)
			}
		}
		if len(next.Rows(Denied)) != len(doc.Rows(Denied)) {
			t.Fatalf("the deny rows changed: %q", merged)
		}
		if again, changed := next.MergeRegions(want, from); changed {
			t.Fatalf("a second merge makes %q of %q", again, merged)
		}
	})
}
