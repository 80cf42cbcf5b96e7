package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Plugins is the root's store of plugins' content.
func (r *Root) Plugins() plugin.Store { return plugin.Store{Root: r.Dir} }

// storePlugins stores or mends the content that a platform has at hand. Its release is stored already.
func (r *Root) storePlugins(ctx context.Context, p *templates.Platform) error {
	if len(p.Contents()) == 0 {
		return nil
	}
	err := r.write(ctx, func(d *plan.Draft, prefix string) error {
		name := prefix + strings.TrimPrefix(plugin.LockFile, layout.SharedDir+"/")
		// A file that was replaced would lose the locks of the agents that are running.
		if _, exists, err := d.Type(name); exists || err != nil {
			return err
		}
		return d.Write(plan.Put{Path: name, Why: whyRelease})
	})
	if err != nil {
		return err
	}
	return r.Plugins().Put(ctx, p.Contents())
}

// MendBuiltInPlugins stores the built-in platform's content again if the root has that release, since no
// --platform can name it. Where that fails, status goes on reporting the damage.
func (r *Root) MendBuiltInPlugins(ctx context.Context) {
	if _, err := r.Load(templates.Defaults().ID()); err == nil {
		_ = r.storePlugins(ctx, templates.Defaults())
	}
}

// dropPlugins removes the content that no stored release names. It keeps all while a release cannot be read.
func (r *Root) dropPlugins() error {
	unreadable := errors.New("a release cannot be read")
	err := r.Plugins().Drop(func() (map[string]bool, error) {
		stored, err := r.List()
		needed := map[string]bool{}
		for _, release := range stored {
			p, err := r.Load(release.ID)
			if err != nil {
				return nil, unreadable
			}
			for _, named := range p.Plugins() {
				needed[named.Content] = true
			}
		}
		return needed, err
	})
	if errors.Is(err, unreadable) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// OpenPlugin returns the stored content of a plugin that has some.
func (r *Root) OpenPlugin(named templates.Plugin, check plugin.Check) (*plugin.Content, error) {
	if !plugin.IsDigest(named.Content) {
		return nil, &text.Error{
			File:  r.Dir,
			Cause: fmt.Sprintf("the plugin %q had a defect when reconcile took the rows of this release", named.Name),
			Cure:  "mend what platform lint reports, and upgrade with --platform",
			Code:  text.CodeInvalidPlatform,
		}
	}
	return r.Plugins().Open(named.Name, named.Content, check)
}

// WithContents returns a platform with all its plugins' content, from the store unless it has that at hand.
func (r *Root) WithContents(p *templates.Platform) (*templates.Platform, error) {
	var contents []*plugin.Content
	var faults []error
	atHand := map[string]*plugin.Content{}
	for _, content := range p.Contents() {
		atHand[content.Digest] = content
	}
	for _, named := range p.Plugins() {
		if named.Content == "" {
			continue
		}
		content, known := atHand[named.Content]
		if !known {
			var err error
			if content, err = r.OpenPlugin(named, plugin.Thorough); err != nil {
				faults = append(faults, err)
			}
		}
		contents = append(contents, content)
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return p.WithContents(contents), nil
}

// PluginChecks finds damage in stored plugins, and reads each once however many accounts and releases have it.
// The zero value is ready, and safe for concurrent use.
type PluginChecks struct {
	results sync.Map // func() error by [2]string{root, digest}
}

// Damage returns what is wrong with the stored content of some plugins.
func (c *PluginChecks) Damage(at *Root, plugins []templates.Plugin) (faults []error) {
	for _, named := range plugins {
		if !plugin.IsDigest(named.Content) {
			continue
		}
		key := [2]string{at.Dir, named.Content}
		check, known := c.results.Load(key)
		if !known {
			check, _ = c.results.LoadOrStore(key, sync.OnceValue(func() error {
				_, err := at.OpenPlugin(named, plugin.Thorough)
				return err
			}))
		}
		if err := check.(func() error)(); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

// Load is Root.Load for a release that must be whole, with its plugins.
func (c *PluginChecks) Load(at *Root, id string) (*templates.Platform, error) {
	p, err := at.Load(id)
	if err != nil {
		return nil, err
	}
	return p, errors.Join(c.Damage(at, p.Plugins())...)
}

// HoldPlugins returns the stored content of those plugins that have some. It stays in the store
// until the file is closed, which is nil if there is nothing to hold.
func (r *Root) HoldPlugins(ctx context.Context, plugins []templates.Plugin) ([]*plugin.Content, *os.File, error) {
	var digests []string
	for _, named := range plugins {
		if plugin.IsDigest(named.Content) {
			digests = append(digests, named.Content)
		}
	}
	hold, err := r.Plugins().Hold(ctx, digests)
	if err != nil {
		return nil, nil, err
	}
	contents, faults := make([]*plugin.Content, len(plugins)), make([]error, len(plugins))
	plugin.InParallel(len(plugins), func(i int) {
		if plugins[i].Content != "" {
			contents[i], faults[i] = r.OpenPlugin(plugins[i], plugin.Quick)
		}
	})
	return slices.DeleteFunc(contents, func(c *plugin.Content) bool { return c == nil }), hold, cmp.Or(faults...)
}
