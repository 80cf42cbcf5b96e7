package sandbox

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// parentVariable gives a confined command its parent's socket, and the password
// that keeps the commands of other accounts out.
const parentVariable = "SITEDESK_SANDBOX_PARENT"

// Request is a settings command that a confined process asks its parent to run.
type Request struct {
	Account string            `json:"account"` // absolute; empty for the agent's own
	Command string            `json:"command"`
	Flags   map[string]string `json:"flags"`
	Args    []string          `json:"args"`
}

// Reply is how the command ended.
type Reply struct {
	Code    int    `json:"code"`
	Stdout  string `json:"stdout"`
	Stderr  string `json:"stderr"`
	Refusal string `json:"refusal,omitempty"` // why it was not run
}

// Handler runs a request outside the sandbox. The request's account is the agent's own.
type Handler func(Request) Reply

type signedRequest struct {
	Password string `json:"password"`
	Request
}

const (
	maxRequest  = 1 << 20
	requestWait = 10 * time.Second
)

type server struct {
	account, socket, password string
	handle                    Handler
	busy                      sync.Mutex
}

// serveAccount answers requests until finish is called. A command finds the server by the
// variable, which is "" if nothing is served.
func serveAccount(account string, handle Handler) (variable string, finish func(), err error) {
	// Inside another sandbox this process could not write either, so the outer parent goes on serving.
	if account == "" || Confined() {
		return "", func() {}, nil
	}
	s, err := listen(account, handle)
	if err != nil {
		return "", nil, err
	}
	return s.variable(), s.finish, nil
}

func listen(account string, handle Handler) (*server, error) {
	// The socket is abstract, so it leaves no file behind.
	s := &server{account: account, socket: "@sitedesk-" + rand.Text(), password: rand.Text(), handle: handle}
	l, err := net.Listen("unix", s.socket)
	if err != nil {
		return nil, fmt.Errorf("the sandbox cannot listen for settings commands: %w", err)
	}
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go s.answer(conn)
		}
	}()
	return s, nil
}

func (s *server) variable() string { return parentVariable + "=" + s.socket + ":" + s.password }

// finish waits for the request in hand, and lets no other start.
func (s *server) finish() { s.busy.Lock() }

func (s *server) answer(conn net.Conn) {
	defer conn.Close()
	var req signedRequest
	_ = conn.SetReadDeadline(time.Now().Add(requestWait))
	if json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&req) != nil ||
		subtle.ConstantTimeCompare([]byte(req.Password), []byte(s.password)) != 1 {
		return
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	var reply Reply
	if req.Account == "" || fileio.SameFile(req.Account, s.account) {
		req.Account = s.account
		reply = s.handle(req.Request)
	} else {
		reply.Refusal = fmt.Sprintf("%s is not this agent's account, and from the sandbox only the settings of %s can be changed",
			req.Account, s.account)
	}
	_ = conn.SetWriteDeadline(time.Now().Add(requestWait))
	_ = json.NewEncoder(conn).Encode(reply) // the caller sees that it got none
}

// Confined reports whether this process runs below a sandbox's parent.
func Confined() bool { return os.Getenv(parentVariable) != "" }

// Ask has the parent run a request.
func Ask(req Request) (reply Reply, err error) {
	socket, password, _ := strings.Cut(os.Getenv(parentVariable), ":")
	conn, err := net.Dial("unix", socket)
	if err == nil {
		defer conn.Close()
		err = errors.Join(json.NewEncoder(conn).Encode(signedRequest{password, req}), json.NewDecoder(conn).Decode(&reply))
	}
	if err != nil {
		return reply, &text.Error{
			Cause: "the sandbox's parent, which changes settings for a confined command, does not answer",
			Cure:  "run this in a command of its own, not in a job that an earlier one left behind", Err: err,
		}
	}
	return reply, nil
}
