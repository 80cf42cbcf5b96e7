package registry

import (
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

func FuzzStore(f *testing.F) {
	for _, seed := range []string{"", "{}", `{"disabled":["b.md",3,"../c.md"],"x":1}`, "\ufeff{\r\n \"disabled\": [\r\n ]\r\n}", `{"disabled":[],"disabled":["a.md","\u0061.md"]}`, "[", `{"disabled":"a.md"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		files := plantest.Files{specialist.StoreFile: raw, specialist.PathIn(specialist.LiveDir, "a"): "Does a.\n"}
		read := func() (store Store) {
			files.Run(func(d *plan.Draft) { store, _ = ReadStore(d) })
			return store
		}
		first := read()
		others := func(s Store) specialist.Names {
			return slices.DeleteFunc(slices.Clone(s.Names), func(name string) bool { return name == "a" })
		}
		for _, disable := range []bool{true, false} {
			p := files.Run(func(d *plan.Draft) { SwitchPlanner{Name: "a", Disable: disable}.Plan(d) })
			if first.Fault != nil {
				if len(p.Errors) == 0 || len(p.Steps) > 0 {
					t.Fatalf("an unreadable store was not refused: %+v", p)
				}
			} else if now := read(); now.Fault != nil || now.Names.Has("a") != disable || !slices.Equal(others(now), others(first)) {
				t.Fatalf("after disable=%v it is %q", disable, files[specialist.StoreFile])
			}
		}
	})
}

func FuzzWithheldRecord(f *testing.F) {
	f.Add(`{"format":1,"lines":[{"text":"- **specialists:a**: x\n  y\n","line":3,"above":"# A","gap":1,"next":"b"}]}`)
	f.Add(`{"format":1,"lines":[{"text":{"base64":"LSAqKnNwZWNpYWxpc3RzOmEqKjog6Qo="},"line":-1}]}`)
	f.Fuzz(func(t *testing.T, record string) {
		files := plantest.Files{withheldPath("a"): record, specialist.PathIn(specialist.LiveDir, "a"): "Does a.\n", specialist.RoutingFile: "# A\n\n- **specialists:b**: y\n"}
		var errs []error
		reconcile := func(d *plan.Draft) { errs = Routing{}.Plan(d) }
		if p := files.Run(reconcile); len(errs) == 0 && p.Routing.Kept < 2 {
			t.Fatalf("a line is missing from %q", files[specialist.RoutingFile])
		}
		if p := files.Run(reconcile); len(p.Steps) > 0 {
			t.Fatalf("a second run changes %+v", p.Steps[0].Change)
		}
	})
}
