package plan

// Sample counts accounts and remembers the first few.
type Sample struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

// AddIf counts an account if a condition holds.
func (s *Sample) AddIf(holds bool, account string) {
	const remembered = 3
	if holds {
		s.Count++
		if s.Count <= remembered {
			s.First = append(s.First, account)
		}
	}
}
