package templates

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// starter is what InitPlatform adds to the built-in files.
var starter = Files{
	"templates/release.json": "{\n  \"version\": \"0.1.0\"\n}\n",
	"plugins/example/owned.json": `{
  "dirs": [{"name": "examples", "purpose": "what agents make for the example plugin"}],
  "files": ["example.json"]
}
`,
}

// InitPlatform writes the built-in platform and an example plugin into a
// directory. If a file there has other content, it writes nothing.
func InitPlatform(ctx context.Context, dir string, write fleet.Write) plan.Result {
	if dir == "" {
		return fleet.Failure(dir, text.WithCode(text.CodeUsage, errors.New("the path is empty; name a directory for the platform")))
	}
	files := withoutDigests(Defaults().Files())
	for name, file := range Defaults().contentFiles() {
		files[name], _ = file.in.Read(file.Path) // It is embedded.
	}
	maps.Copy(files, starter)
	// The directory may not exist yet, so the plan starts at the nearest one that does.
	above, marker, err := account.Locate(filepath.Join(dir, "_"))
	if err != nil {
		abs, _ := filepath.Abs(dir)
		return fleet.Failure(abs, fileio.Fault(abs, "make", errors.Unwrap(err)))
	}
	opts := write.As("platform init")
	opts.AnyDir, opts.Account.Plain = true, true
	result, _ := fleet.One(ctx, above, opts, fleet.Plain(func(d *plan.Draft) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			at := path.Join(path.Dir(marker), name)
			if now, exists, _ := d.Read(at); exists && now != files[name] {
				d.Fail(&text.Error{File: at, Cause: "it is there already, with other content", Cure: "name a new directory"})
			}
			d.Fail(d.Write(plan.Put{Path: at, Data: files[name], Why: "init"}))
		}
		if len(d.Errors) > 0 {
			d.Steps = nil
		}
	}))
	return result
}
