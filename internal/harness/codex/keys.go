package codex

import (
	_ "embed"
	"strconv"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/harness/shape"
)

// keysData is what Codex demands of hooks.json. It does not look into events that it does not know.
//
//go:embed keys.json
var keysData string

var hooksShape = sync.OnceValue(func() shape.Shape {
	table := shape.ParseTable(keysData)
	named := map[string]shape.Shape{
		"count": shape.Is("a whole number", func(v jsonedit.Value) bool {
			_, err := strconv.ParseUint(v.Raw, 10, 64)
			return err == nil
		}),
		"unknown key": func(v jsonedit.Value) *shape.Misfit {
			return &shape.Misfit{At: v, Problem: "is a key that it does not know"}
		},
	}
	named["hook groups"] = table.Shape("hookGroups", named)
	return table.Shape("file", named)
})
