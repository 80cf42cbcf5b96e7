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
	var keys []string
	for _, rows := range []map[string]*row{before.first, before.unclear, after.first, after.unclear} {
		keys = slices.AppendSeq(keys, maps.Keys(rows))
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if from, to := classOf(before.inForce(key)), classOf(after.inForce(key)); from != to {
			changes = append(changes, ClassChange{key, from, to})
		}
	}
	return changes
}
