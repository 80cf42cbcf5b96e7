package status

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"
)

// ChromeDown turns --chrome into an answer. Without the flag nothing is asked.
func ChromeDown(ctx context.Context, state string) (bool, error) {
	if state == "" || state == "up" || state == "down" {
		return state == "down", nil
	}
	address := state
	if !strings.Contains(state, "://") && strings.Contains(state, ":") {
		address = "http://" + state
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "ws") || u.Hostname() == "" {
		return false, fmt.Errorf("%q is not up, down, or an address such as http://127.0.0.1:9222", state)
	}
	return !devToolsAnswers(ctx, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))), nil
}

// devToolsAnswers writes its one request by hand: linking net/http would slow
// the start of every guard call.
func devToolsAnswers(ctx context.Context, host string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	if err != nil {
		return false
	}
	defer conn.Close()
	context.AfterFunc(ctx, func() { conn.Close() })
	if _, err := fmt.Fprintf(conn, "GET /json/version HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", host); err != nil {
		return false
	}
	const longestStatusLine = 256
	line, _ := bufio.NewReader(io.LimitReader(conn, longestStatusLine)).ReadString('\n')
	fields := strings.Fields(line)
	return len(fields) >= 2 && strings.HasPrefix(fields[0], "HTTP/1.") && fields[1] == "200"
}
