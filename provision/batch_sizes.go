package provision

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Batches are the sizes of a rollout's batches, of which the last repeats. With
// none, one batch takes every account.
type Batches []batchSize

type batchSize struct {
	n       int
	percent bool
}

// ParseBatches reads a list such as "1,10%".
func ParseBatches(list string) (sizes Batches, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		digits, percent := strings.CutSuffix(strings.TrimSpace(item), "%")
		n, err := strconv.ParseUint(digits, 10, 31)
		if err != nil || n == 0 || percent && n > 100 {
			const cure = "give numbers from 1 or shares from 1% to 100%, as in 1,10%"
			return nil, text.WithCode(text.CodeUsage, fmt.Errorf("%q is not the size of a batch; %s", item, cure))
		}
		sizes = append(sizes, batchSize{int(n), percent})
	}
	return sizes, nil
}

// Size is that of the batch with this index, among so many accounts.
func (b Batches) Size(index, accounts int) int {
	if len(b) == 0 {
		return accounts
	}
	size := b[max(0, min(index, len(b)-1))]
	if size.percent {
		return max(accounts*size.n/100, 1)
	}
	return size.n
}
