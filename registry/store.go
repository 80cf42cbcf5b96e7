package registry

import (
	"errors"
	"strconv"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Store is agents-disabled.json.
type Store struct {
	Names specialist.Names
	Fault *text.Error // why it is unreadable; it then names nobody
	doc   jsonedit.Doc
}

// ReadStore fails only if the file's bytes cannot be had.
func ReadStore(d *plan.Draft) (Store, error) {
	raw, _, err := d.Read(specialist.StoreFile)
	if err != nil || raw == "" {
		return Store{}, err
	}
	return parseStore(raw), nil
}

func parseStore(raw string) (s Store) {
	doc, names, err := specialist.ParseStore(raw)
	if errors.As(err, &s.Fault) {
		return s
	}
	return Store{Names: names, doc: doc}
}

// set plans the store with or without a name. Whatever else it holds stays.
func (s Store) set(d *plan.Draft, name string, disabled bool, why string) error {
	if s.Names.Has(name) == disabled {
		return nil
	}
	doc, entry := s.doc, name+".md"
	switch list := jsonedit.Member(doc.Root(), specialist.StoreKey); {
	case !disabled:
		doc = doc.Remove(list, func(_, v jsonedit.Value) bool { return v.Str == entry })
	case list.Exists():
		doc = doc.Append(list, jsonedit.Marshal(entry))
	default:
		doc = doc.Set(doc.Root(), specialist.StoreKey, jsonedit.Marshal([]string{entry}))
	}
	return d.Write(plan.Put{Path: specialist.StoreFile, Data: doc.Raw(), Why: why, Mode: plan.PrivateMode})
}

// resetStore rebuilds an unreadable store from the files in our parking folder
// that are not live too. The broken bytes go to the tool's state, where they
// are no stray and outlast the history.
func resetStore(d *plan.Draft, r Roster) error {
	const why = "reset-store"
	broken, _, _ := d.Read(specialist.StoreFile)
	if err := d.Writable(specialist.StoreFile); err != nil {
		return err
	}
	for n := 1; ; n++ {
		path := layout.StateDir + "/" + specialist.StoreFile + ".broken-" + strconv.Itoa(n)
		if kept, exists, _ := d.Read(path); exists && kept != broken {
			continue
		}
		if err := d.Write(plan.Put{Path: path, Data: broken, Why: why, Phase: plan.Early}); err != nil {
			return err
		}
		d.Note("the store was rebuilt from the parked files; its broken bytes are in " + path)
		break
	}
	entries := []string{}
	for _, name := range r.Parked {
		if !r.Live.Has(name) {
			entries = append(entries, name+".md")
		}
	}
	doc := jsonedit.Doc{}
	doc = doc.Set(doc.Root(), specialist.StoreKey, jsonedit.Marshal(entries))
	return d.Write(plan.Put{Path: specialist.StoreFile, Data: doc.Raw(), Why: why, Mode: plan.PrivateMode})
}
