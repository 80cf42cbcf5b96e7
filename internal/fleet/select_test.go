package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

func TestSelectors(t *testing.T) {
	root := newRoot(t, "all", "gold", "house", "silver", "best->gold")
	for name, data := range map[string]string{
		"all/" + layout.AccountFile:    `{"role":"client"}`,
		"gold/" + layout.AccountFile:   "\ufeff{\"role\":\"client\",\r\n\"tier\":\"gold\",\"enabledPlugins\":[\"billing\"]}",
		"house/" + layout.AccountFile:  `{"role":"house","tier":"gold","enabledPlugins":[]}`,
		"silver/" + layout.AccountFile: `{"role":"client","tier":"silver","enabledPlugins":"billing"}`,
		"gold/" + state.ReleaseFile:    `{"format":2,"release":"0123456789ab","version":"1.4.0"}`,
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(root, name), []byte(data), 0o644))
	}
	const gold = "best=skipped gold=unchanged"
	for _, c := range []struct{ exclude, only, where, want string }{
		{only: "a* h*", want: "all=unchanged house=unchanged"},
		{only: "best", want: gold},
		{only: "gold house", exclude: "best", want: "house=unchanged"},
		{where: "tier=gold role=client", want: gold},
		{where: "tier=silver tier=gold role=client", want: gold + " silver=unchanged"},
		{where: "release=0123456789ab", want: gold},
		{where: "release=1.4.0", want: gold},
		{where: "plugin=billing", want: "all=unchanged " + gold + " silver=failed"},
		{where: "plugin=billing tier=gold", want: gold},
		{where: "tier=bronze", want: string(text.CodeNoAccounts)},
		{only: "nobody", want: string(text.CodeNoAccounts)},
		{only: "all nobody", want: string(text.CodeNoAccounts)},
		{only: "all nobody*", want: "all=unchanged"},
		{only: "all/", want: "all=unchanged"},
		{exclude: "all gold house silvr", want: string(text.CodeNoAccounts)},
		{only: "[", want: string(text.CodeUsage)},
		{where: "colour=red", want: string(text.CodeUsage)},
		{where: "tier", want: string(text.CodeUsage)},
		{where: "role=clinet", want: string(text.CodeUsage)},
	} {
		targets, err := Root(root, Selector{Exclude: strings.Fields(c.exclude), Only: strings.Fields(c.only), Where: strings.Fields(c.where)})
		var got string
		if err == nil {
			got, err = outcomes(t.Context(), targets, Options{}, func(*plan.Draft) {})
		}
		if got += string(text.CodeOf(err)); got != c.want {
			t.Errorf("%+v: %s, %v", c, got, err)
		}
	}
}

func TestNameThatMatchesNoAccount(t *testing.T) {
	root := newRoot(t, "acme", "bolt", "cork[1]")
	check(t, os.Mkdir(filepath.Join(root, "acmes"), 0o755))
	for _, c := range []struct {
		pattern          string
		allow            bool
		refusal, warning string
	}{
		{pattern: "acme"},
		{pattern: "cork[1]"},
		{pattern: "acmess", refusal: `--exclude "acmess" matches no account; the nearest name is "acme"`},
		{pattern: "acmes", refusal: `the nearest name is "acme"`},
		{pattern: "root/bolt", refusal: `the nearest name is "bolt"`},
		{pattern: `b\*`, refusal: `the nearest name is "bolt"`},
		{pattern: "trial-*", warning: `--exclude "trial-*" matches no account`},
		{pattern: "Bolt", allow: true, warning: `the nearest name is "bolt"`},
	} {
		var warned error
		selector := Selector{Exclude: []string{c.pattern}, AllowUnmatched: c.allow, Unmatched: func(err error) { warned = err }}
		targets, err := Root(root, selector)
		says := func(err error, want string) bool {
			return err == nil && want == "" || err != nil && want != "" && strings.HasSuffix(err.Error(), want)
		}
		if !says(err, c.refusal) || !says(warned, c.warning) {
			t.Errorf("%s: refused with %v, warned of %v", c.pattern, err, warned)
		}
		if matched := c.refusal+c.warning == ""; matched && targets.Len() != 3 {
			t.Errorf("%s leaves %v", c.pattern, targets.names)
		}
	}
}
