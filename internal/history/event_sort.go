package history

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// batchBytes is about how much memory the events that wait for sorting may take.
const batchBytes = 4 << 20

// eventSorter puts any number of events in order of time, in bounded memory. Each full batch is
// sorted and written to a temporary file without a name, and the batches are merged at the end.
type eventSorter struct {
	limit int // of a batch, in bytes

	mu      sync.Mutex
	batch   []trail.Event
	size    int
	file    *os.File
	spilled []*io.SectionReader // the batches in the file
	end     int64
	err     error
}

func compareEvents(a, b trail.Event) int {
	return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Account, b.Account))
}

// add may be called from several goroutines.
func (s *eventSorter) add(e trail.Event) {
	const fixedSize = 400 // the struct, and the values that are always short
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return
	}
	s.batch = append(s.batch, e)
	s.size += fixedSize + len(e.Subject) + len(e.Actor) + len(e.Why) + len(e.Path) + len(e.Session) + len(e.Call)
	if s.size >= s.limit {
		s.err = s.spill()
	}
}

func (s *eventSorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "sitedesk-audit-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	slices.SortStableFunc(s.batch, compareEvents)
	out := bufio.NewWriterSize(s.file, 64<<10)
	encoder := json.NewEncoder(out)
	for i := range s.batch {
		if err := encoder.Encode(&s.batch[i]); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	start := s.end
	s.end, err = s.file.Seek(0, io.SeekCurrent)
	s.spilled = append(s.spilled, io.NewSectionReader(s.file, start, s.end-start))
	s.batch, s.size = s.batch[:0], 0
	return err
}

// drain calls see with every event, oldest first, and ends the sorter.
func (s *eventSorter) drain(see func(trail.Event)) error {
	if s.file != nil {
		defer s.file.Close()
	}
	if s.err == nil && s.file != nil {
		s.err = s.spill()
	}
	if s.err == nil {
		s.err = s.merge(see)
	}
	if s.err != nil {
		return &text.Error{
			Cause: "cannot sort so many events in a temporary file: " + s.err.Error(),
			Cure:  "set TMPDIR to a folder with room, or choose fewer events with --since or --kind",
			Err:   s.err,
		}
	}
	slices.SortStableFunc(s.batch, compareEvents)
	for _, e := range s.batch {
		see(e)
	}
	return nil
}

func (s *eventSorter) merge(see func(trail.Event)) error {
	var queue batchQueue
	enqueue := func(b *spilledBatch) error {
		b.next = trail.Event{}
		err := b.decoder.Decode(&b.next)
		if errors.Is(err, io.EOF) {
			return nil
		}
		heap.Push(&queue, b)
		return err
	}
	for i, section := range s.spilled {
		if err := enqueue(&spilledBatch{number: i, decoder: json.NewDecoder(bufio.NewReader(section))}); err != nil {
			return err
		}
	}
	for len(queue) > 0 {
		oldest := heap.Pop(&queue).(*spilledBatch)
		see(oldest.next)
		if err := enqueue(oldest); err != nil {
			return err
		}
	}
	return nil
}

// spilledBatch is a batch that is being read back.
type spilledBatch struct {
	number  int
	decoder *json.Decoder
	next    trail.Event
}

// batchQueue is a heap of batches, by their next events.
type batchQueue []*spilledBatch

func (q batchQueue) Len() int      { return len(q) }
func (q batchQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *batchQueue) Push(b any)   { *q = append(*q, b.(*spilledBatch)) }

func (q batchQueue) Less(i, j int) bool {
	return cmp.Or(compareEvents(q[i].next, q[j].next), q[i].number-q[j].number) < 0
}

func (q *batchQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
