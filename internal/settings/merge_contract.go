package settings

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/merge"
	"github.com/sitedesk/sitedesk-account/internal/text"
)

// MergeContract is merge.Text for the contract. Rows merge by key, the stricter
// class wins on every side and with no base, and the declared counts are made
// right. A class is never a conflict; a reason or prose can be.
func MergeContract(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return mergeContract(base, ours, theirs, side, nil)
}

// The prose merges line by line, with each run of key rows folded into one
// line, so that a changed row never collides with the text beside it.
func mergeContract(base, ours, theirs string, side merge.Side, keep map[string]bool) (merge.Result, error) {
	b, o, t, err := three(base, ours, theirs, File.contract)
	if err != nil {
		return merge.Result{}, err
	}
	if merge.Same(ours, theirs) || merge.Same(base, ours) && len(keep) == 0 {
		return merge.Text(base, ours, theirs, merge.Theirs)
	}
	verdicts := rowMerge{b, o, t, side, keep}.verdicts()
	tally := map[Class]int{"": len(verdicts)}
	for _, v := range verdicts {
		tally[v.class]++
	}
	mark := strconv.FormatUint(rand.Uint64(), 10) // starts the folded lines, and so must be in none of the texts
	ourRuns := o.runs(mark + "o")
	baseRuns := b.runs(mark+"b", ourRuns)
	theirRuns := t.runs(mark+"t", baseRuns, ourRuns)
	prose, err := merge.Text(baseRuns.fold(tally), ourRuns.fold(tally), theirRuns.fold(tally), side)
	if err != nil {
		return merge.Result{}, err
	}
	merged, lineOf := place(prose.Text, mark, ourRuns, theirRuns, verdicts).unfold()
	after, err := parseContract(merged)
	if err != nil || !maps.EqualFunc(after.first, verdicts, func(r *row, v verdict) bool { return r.class == v.class }) {
		return merge.Result{}, &text.Error{Cause: "merging the template's prose would hide or reorder key rows", Cure: "run `settings lint`, and bring the file in line with the template by hand"}
	}
	_, enc, _ := text.Decode(ours) // it decoded above
	result := merge.Result{Text: enc.Encode(merged), Base: theirs}

	lines := strings.Split(text.WithEOL(merged, "\n"), "\n")
	for _, c := range prose.Conflicts {
		c.First, c.Last = lineOf(c.First), max(lineOf(c.First), lineOf(c.Last+1)-1)
		c.First, c.Last = min(c.First, len(lines)), min(c.Last, len(lines))
		if len(c.Ours) > 0 {
			c.Ours = lines[c.First-1 : c.Last]
		}
		c.Theirs = theirRuns.expand(c.Theirs)
		result.Conflicts = append(result.Conflicts, c)
	}
	record := map[string]verdict{}
	for _, r := range t.rows {
		if t.first[r.key] != r {
			continue
		}
		record[r.key] = verdict{text: r.Text}
		if mine := after.first[r.key]; verdicts[r.key].disputed {
			result.Conflicts = append(result.Conflicts, merge.Conflict{First: mine.No, Last: mine.No, Ours: []string{mine.Text}, Theirs: []string{r.Text}})
			if delete(record, r.key); b.first[r.key] != nil {
				record[r.key] = verdict{text: classed(b.first[r.key], r.class).text}
			}
		}
	}
	slices.SortStableFunc(result.Conflicts, byLine)
	if len(result.Conflicts) > 0 {
		if result.Base = ""; base != "" {
			result.Base, _ = place(prose.Base, mark, runs{contract: &contract{}}, theirRuns, record).unfold()
		}
	}
	return result, nil
}
