package templates

import (
	"errors"
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func FuzzOwned(f *testing.F) {
	f.Add(`{"always":true,"dirs":[{"name":"a/","purpose":"x"}],"files":["b.json"]}`)
	f.Add("\ufeff{\r\n\"dirs\":null,\"files\":[\"..\",3]}")
	f.Fuzz(func(t *testing.T, raw string) {
		plugin := Plugin{Name: "p"}
		var l loader
		l.parseOwned(&plugin, raw)
		for _, err := range slices.Concat(l.faults, l.warnings) {
			if fault := new(text.Error); !errors.As(err, &fault) || fault.Line < 1 || fault.Cure == "" || text.HasControl(err.Error()) {
				t.Fatalf("the refusal lacks a line or a cure, or is not one line: %q", err)
			}
		}
		for _, e := range slices.Concat(plugin.Dirs, plugin.Files) {
			if why := schema.CheckName(e.Name); why != "" {
				t.Fatalf("%q was taken, though %s", e.Name, why)
			}
		}
	})
}
