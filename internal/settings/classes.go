package settings

import (
	"maps"
	"slices"
)

// ClassChange is a key that two contracts class differently.
type ClassChange struct {
	Key      string
	From, To Class
}

// ClassChanges compares the class in force for each key that either contract
// has a row for. A contract that cannot be read guards every key.
func ClassChanges(older, newer string) (changes []ClassChange) {
	before, _ := File{Raw: older}.contract()
	after, _ := File{Raw: newer}.contract()
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.first)), maps.Keys(after.first))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if from, to := classOf(before.nearest(key)), classOf(after.nearest(key)); from != to {
			changes = append(changes, ClassChange{key, from, to})
		}
	}
	return changes
}
