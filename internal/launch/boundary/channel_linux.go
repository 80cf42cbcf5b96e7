package boundary

import (
	"bufio"
	"io"
	"os"
	"strconv"
	"strings"
)

// The first words of the messages between the outer process and the init process.
const (
	sayHello       = "hello"       // outer: its process ID, and the user's ID, group and other groups
	sayReady       = "ready"       // init: mounts are allowed
	sayUnavailable = "unavailable" // init: they are not, and why
	sayCommand     = "command"     // outer: the program, the folder, the nested sandbox and the environment
	sayMounts      = "mounts"      // outer: the kind, path and target of each
	saySignal      = "signal"      // outer: it has received this signal
	sayStopped     = "stopped"     // init: the command has stopped
	sayEnded       = "ended"       // init: the command's wait status; the init process ends too
	sayLingers     = "lingers"     // init: the same, but the init process stays for other jobs
)

// A channel carries lists of words. Paths and variables need not be UTF-8, and
// never hold a NUL, so a message is its length and its words, each ended by one.
type channel struct {
	file   *os.File
	reader *bufio.Reader
}

func newChannel(fd int) *channel {
	file := os.NewFile(uintptr(fd), "boundary")
	return &channel{file, bufio.NewReader(file)}
}

// send ignores errors: each side learns from receive that the other has gone.
func (c *channel) send(words ...string) {
	_, _ = io.WriteString(c.file, strconv.Itoa(len(words))+"\x00"+strings.Join(words, "\x00")+"\x00")
}

// receive returns an empty verb when the other side has gone.
func (c *channel) receive() (verb string, args []string) {
	length, _ := c.word()
	words := make([]string, max(number(length), 1))
	for i := range words {
		word, ok := c.word()
		if !ok {
			return "", nil
		}
		words[i] = word
	}
	return words[0], words[1:]
}

func (c *channel) word() (string, bool) {
	word, _ := c.reader.ReadString(0)
	return strings.CutSuffix(word, "\x00")
}

// A message is what receive returns.
type message struct {
	verb string
	args []string
}

// messages receives in the background. The last message has an empty verb.
func (c *channel) messages() <-chan message {
	all := make(chan message)
	go func() {
		for {
			verb, args := c.receive()
			all <- message{verb, args}
			if verb == "" {
				return
			}
		}
	}()
	return all
}

// number reads what the other side wrote with strconv.Itoa.
func number(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}
