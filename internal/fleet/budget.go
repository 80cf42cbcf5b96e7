package fleet

import "sync"

const (
	// freeBytes is what an account may read without counting against the budget.
	// The number of accounts in hand bounds those.
	freeBytes = 256 << 10
	// budgetBytes is what the larger accounts in hand may have read together.
	// Planning and writing take about ten times the bytes read.
	budgetBytes = 12 << 20
)

// budget bounds the accounts in hand by the bytes that they have read.
type budget struct {
	mu    sync.Mutex
	freed *sync.Cond
	used  int
}

func newBudget() *budget {
	b := new(budget)
	b.freed = sync.NewCond(&b.mu)
	return b
}

// share is one account's part of a budget.
type share struct {
	budget     *budget
	read, held int
	// noWait is set while the account has a writer's place, for which those who
	// hold the budget may be waiting.
	noWait bool
}

// reserve is called before each read. An account waits only while it holds
// nothing, so no two wait for each other, and one alone may exceed the budget.
func (s *share) reserve(size int) {
	s.read += size
	if s.read <= max(s.held, freeBytes) {
		return
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	for s.held == 0 && !s.noWait && b.used > 0 && b.used+s.read > budgetBytes {
		b.freed.Wait()
	}
	b.used += s.read - s.held
	s.held = s.read
}

// release is called when nothing refers to the account's bytes any more.
func (s *share) release() {
	if s.held > 0 {
		s.budget.mu.Lock()
		s.budget.used -= s.held
		s.budget.mu.Unlock()
		s.budget.freed.Broadcast()
	}
	s.read, s.held = 0, 0
}
