package history

import (
	"path"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

func FuzzRecord(f *testing.F) {
	for _, step := range []string{
		`{"path":"a/b","op":"update","before":{"mode":"0644","data":"old"},"after":{"mode":"0600","data":"new"}}`,
		`{"path":"a/b","op":"move","from":"c","after":{"mode":"0600","data":{"base64":"bmV3"}}},{"path":"a","op":"mkdir","after":{"mode":"0755","data":""}}`,
		`{"path":"../x","op":"remove","before":{"mode":"4755","data":""}}`,
		`{"path":"d","op":"rmdir","before":{"mode":"0755","data":""}},{"path":"a/b","op":"create","after":{"mode":"0600","data":"new"}}`,
	} {
		f.Add(`{"format":1,"run":"r","undoes":"r","steps":[`+step+`]}`, true)
	}
	f.Fuzz(func(t *testing.T, record string, force bool) {
		const folder = layout.StateDir + "/history/"
		files := plantest.Files{folder + "000001_r_reconcile.json": record, "a/b": "new"}
		files.Run(func(d *plan.Draft) { runsOf(d, "", true) })
		p := files.Run(func(d *plan.Draft) { planner{Force: force}.Plan(d) })
		if len(p.Errors) > 0 && len(p.Steps) > 0 {
			t.Fatalf("a refused undo has steps: %+v", p)
		}
		for _, s := range p.Steps {
			for _, name := range []string{s.Path, s.From} {
				if name != "" && (path.Clean("/"+name) != "/"+name || strings.HasPrefix(name, folder) || strings.Contains(name, "\x00")) {
					t.Fatalf("undo would %s %q", s.Op, name)
				}
			}
			if s.After != nil && s.After.Mode > 0o777 {
				t.Fatalf("undo would give %s the mode %o", s.Path, s.After.Mode)
			}
		}
	})
}
