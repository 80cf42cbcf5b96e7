package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

func newSettingsSet(ui *view.Console) *cobra.Command {
	var where settingsFlags
	var flags writeFlags
	var answer string
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change a preference, or a setting that the user has agreed to",
		Long: `Change one value, and no other byte of the settings file.

A preference (A) is written. A consent key (B) exits 5 with a question for the
user; repeat the call with their answer in --consent. Any other key exits 4.

VALUE is read as YAML and must fit the type of the key's default; for a text
default it stays text. Put -- before a VALUE that starts with a dash.`,
		Example: `  sitedesk-account settings set replies.tone warm
  sitedesk-account settings set memory.personal_details true --consent yes`,
		Args:              exactArgs(2, "a key and its value"),
		ValidArgsFunction: where.completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			req := settings.Request{Key: args[0], Value: args[1], Answer: settings.Answer(strings.ToLower(answer)), Now: time.Now()}
			if cmd.Flags().Changed("consent") && req.Answer != settings.Yes && req.Answer != settings.No {
				return usagef("--consent takes the user's answer, yes or no; got %q", answer)
			}
			place, err := where.place()
			if err != nil {
				return err
			}
			warnOfSettings(ui, place.ignored)
			done, err := place.set(cmd.Context(), req, fleet.Options{Command: "settings set", DryRun: flags.DryRun, Diff: flags.Diff, LockTimeout: flags.options().LockTimeout})
			if err != nil {
				return err
			}
			return reportSet(ui, req.Key, done, &flags)
		},
	}
	where.register(cmd)
	flags.register(cmd)
	cmd.Flags().StringVar(&answer, "consent", "", "record the user's answer, `yes|no`, about a consent key")
	_ = cmd.RegisterFlagCompletionFunc("consent", cobra.FixedCompletions([]string{"yes", "no"}, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return usagef("%w; a value that starts with a dash goes after --, as in: settings set KEY -- -1", err)
	})
	return cmd
}

// setResult is a decision and what became of it.
type setResult struct {
	plan.Result
	settings.Decision
	refusal error
}

func (p settingsPlace) set(ctx context.Context, req settings.Request, opts fleet.Options) (setResult, error) {
	dir, name, err := p.target()
	if err != nil {
		return setResult{}, err
	}
	opts.AnyDir, opts.Account.Plain = p.inside == "", p.inside == ""
	var done setResult
	var seen settings.Files
	done.Result, _ = fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) {
		var files settings.Files
		if p.inside != "" {
			files = p.pair(d)
		} else {
			files = settingsPlace{account: p.account, contract: p.contract, defaults: p.defaults}.read()
		}
		// The plan is made again under the lock, nearly always from the same bytes.
		if files.Values, files.Consents = readValues(d, name, p.shown()); files != seen {
			seen = files
			done.Decision, done.refusal = files.Set(req)
		}
		d.Fail(done.Plan(d, name))
	}))
	return done, nil
}

// target is the directory to lock and the settings file in it.
func (p settingsPlace) target() (dir, name string, err error) {
	switch {
	case p.inside == settings.ValuesPath:
		return p.account, settings.ValuesPath, nil
	case p.inside != "":
		return p.account, p.inside, p.openToAgents()
	case p.outside == "":
		return "", "", usagef("name the settings file with --file, or an account with --account")
	}
	if dir, name, err = account.Locate(p.outside); err != nil {
		return "", "", err
	}
	record := filepath.Join(dir, settings.ConsentPath(name))
	if holder, _ := accountHolding(record); holder != "" {
		return "", "", &text.Error{File: record, Cause: "it is a link into an account", Cure: "replace the link with a real file"}
	}
	return dir, name, nil
}

// openToAgents keeps --file from writing what an agent could not write itself.
func (p settingsPlace) openToAgents() error {
	g, err := guard.New(guard.Place{Account: p.account})
	if err != nil {
		return err
	}
	refusal := &text.Error{File: p.shown(), Cure: "leave out --file to change the account's own settings"}
	if ext := filepath.Ext(p.inside); ext != ".yml" && ext != ".yaml" || p.inside == settings.DefaultsPath {
		refusal.Cause = "it is not a settings file"
	} else if v := g.Files([]effect.Write{{Path: p.inside}, {Path: settings.ConsentPath(p.inside)}}); v.Blocked() {
		refusal.Cause = v.Why()
	} else {
		return nil
	}
	return &exitError{exitGuarded, refusal}
}

// setDocument is what set prints for --json.
type setDocument struct {
	Run     string          `json:"run"`
	Key     string          `json:"key"`
	Class   settings.Class  `json:"class,omitempty"`
	Value   *yamledit.Value `json:"value,omitempty"`
	Outcome string          `json:"outcome"`
	Changes []plan.Change   `json:"changes"`
	Also    []string        `json:"also,omitempty"`
	Diff    string          `json:"diff,omitempty"`

	RefusedKey string `json:"refusedKey,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Question   string `json:"question,omitempty"`
	Error      string `json:"error,omitempty"`
}

// refuse describes why the value was not written, and picks the exit code.
func (doc *setDocument) refuse(err error) error {
	code := exitFailed
	doc.Outcome, doc.Error = string(plan.Failed), err.Error()
	if guarded, ok := errors.AsType[*settings.GuardedError](err); ok {
		code, doc.Outcome, doc.RefusedKey, doc.Reason = exitGuarded, "guarded", guarded.Key, guarded.Reason
	} else if ask, ok := errors.AsType[*settings.ConsentError](err); ok {
		code, doc.Outcome, doc.RefusedKey = exitConsent, "declined", ask.Key
		if ask.Declined == nil {
			doc.Outcome, doc.Question = "needs-consent", ask.Question
		}
	} else if errors.As(err, new(*settings.ValueError)) {
		code = exitUsage
	}
	return &exitError{code, err}
}

func reportSet(ui *view.Console, key string, done setResult, flags *writeFlags) (err error) {
	doc := setDocument{
		Run: done.Run, Key: key, Class: done.Class, Value: done.Value,
		Outcome: string(done.Outcome), Changes: done.Changes, Also: done.Also, Diff: done.Diff,
	}
	switch {
	case done.Err != nil:
		err = doc.refuse(done.Err)
	case done.Outcome == plan.Skipped:
		err = doc.refuse(&text.Error{File: done.Dir, Cause: done.Note})
	case done.refusal != nil:
		err = doc.refuse(done.refusal)
	}
	warnOfSettings(ui, done.Warnings)
	ui.LogChanges("  [settings-set]", done.Result, flags.Preview())
	for _, other := range done.Also {
		ui.Hint("%s shares the value through an anchor, and changes too", other)
	}
	ui.FlushLog()
	switch {
	case ui.JSON:
		ui.PrintJSON(doc)
	case flags.Diff:
		ui.PrintDiff(done.Diff)
	case err == nil:
		verb := "is now"
		if done.Values == "" {
			verb = "is already"
		} else if flags.DryRun {
			verb = "would be"
		}
		ui.Printf("%s\n", text.Printable(key+" "+verb+" "+done.Value.String()))
	}
	return err
}
