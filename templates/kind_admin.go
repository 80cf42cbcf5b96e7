package templates

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func (l *loader) checkAdmin(source, data string) {
	_, err := agentsmd.Parse(data)
	l.fail(source, err)
}

// mergeAdmin merges AGENTS.md, and leaves the routing lines out of the comparison.
func mergeAdmin(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return merge.Around(base, ours, theirs, side, routingItems)
}

func routingItems(raw string) ([]merge.Item, error) {
	file, err := agentsmd.Parse(raw)
	if err != nil {
		return nil, err
	}
	items := make([]merge.Item, len(file.Lines))
	for i, line := range file.Lines {
		continuations := strings.Count(strings.TrimSuffix(file.Entry(i).Text, "\n"), "\n")
		items[i] = merge.Item{First: line.Number, Last: line.Number + continuations}
	}
	return items, nil
}

func sameAdmin(base, ours string) bool {
	return sameButBlankLines(withoutRoutingLines(base), withoutRoutingLines(ours))
}

func withoutRoutingLines(raw string) string {
	file, err := agentsmd.Parse(raw)
	if err != nil {
		return raw
	}
	all := make([]int, len(file.Lines))
	for i := range all {
		all[i] = i
	}
	rest, _, _ := text.Decode(file.Edit(all, nil))
	return rest
}
