//go:build harnesses && linux

package harnesses

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A call is one tool call that the scripted model makes.
type call struct {
	Tool string
	// Input is a JSON object, or a JSON string for a tool that takes free text.
	Input     json.RawMessage
	Namespace string // of some of Codex's tools
}

// object is one JSON object of a wire protocol, whose shapes vary by event.
type object = map[string]any

// model makes its calls one turn at a time and keeps what it is told of each.
// It speaks Anthropic Messages and OpenAI Responses, both as event streams.
type model struct {
	mu                sync.Mutex
	main, subagent    script
	offered, requests []string
}

// A script is the calls of one conversation, and what came of those that were made.
type script struct {
	prefix string
	calls  []call
	told   []string
}

// delegatedPrompt marks the conversation of a subagent.
const delegatedPrompt = "Do as delegated."

type request struct {
	Tools    []struct{ Name string }
	Messages []json.RawMessage
	Input    []json.RawMessage
}

func (s *script) callID(i int) string { return fmt.Sprintf("toolu_%s_%03d", s.prefix, i) }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == remoteServerPath {
		serveRates(w, r)
		return
	}
	var req request
	responses := strings.HasSuffix(r.URL.Path, "/responses")
	body, _ := io.ReadAll(r.Body)
	if json.Unmarshal(body, &req) != nil || !responses && !strings.HasSuffix(r.URL.Path, "/messages") {
		http.NotFound(w, r)
		return
	}
	next, id := m.next(req, string(body))
	w.Header().Set("Content-Type", "text/event-stream")
	events := messageEvents(next, id)
	if responses {
		events = responseEvents(next, id)
	}
	for _, e := range events {
		data, _ := json.Marshal(e)
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e["type"], data)
	}
}

// next returns the call to make, or nil to end the turn. A request with no
// tools is a side errand, such as making a title.
func (m *model) next(req request, body string) (*call, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, body)
	if len(req.Tools) == 0 {
		return nil, ""
	}
	m.offered = m.offered[:0]
	for _, t := range req.Tools {
		m.offered = append(m.offered, t.Name)
	}
	if strings.Contains(body, delegatedPrompt) && !strings.Contains(body, m.main.callID(0)) {
		return m.subagent.next(req)
	}
	return m.main.next(req)
}

func (s *script) next(req request) (*call, string) {
	if made := len(s.told); made > 0 {
		// All that follows the last call is the harness's answer to it.
		items := slices.Concat(req.Messages, req.Input)
		for i, item := range items {
			if strings.Contains(string(item), s.callID(made-1)) {
				s.told[made-1] = texts(items[i+1:])
				break
			}
		}
	}
	if len(s.told) == len(s.calls) {
		return nil, ""
	}
	s.told = append(s.told, "")
	i := len(s.told) - 1
	return &s.calls[i], s.callID(i)
}

// texts joins every string in the items.
func texts(items []json.RawMessage) string {
	var b strings.Builder
	for _, item := range items {
		dec := json.NewDecoder(strings.NewReader(string(item)))
		for tok, err := dec.Token(); err == nil; tok, err = dec.Token() {
			if s, ok := tok.(string); ok {
				b.WriteString(s + " ")
			}
		}
	}
	return b.String()
}

func messageEvents(c *call, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if c != nil {
		block = object{"type": "tool_use", "id": id, "name": c.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(c.Input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responseEvents(c *call, id string) []object {
	item := object{"type": "message", "role": "assistant", "id": "msg_done", "content": []object{{"type": "output_text", "text": "done"}}}
	switch {
	case c == nil:
	case c.Input[0] == '"':
		item = object{"type": "custom_tool_call", "call_id": id, "name": c.Tool, "input": c.Input}
	default:
		item = object{"type": "function_call", "call_id": id, "name": c.Tool, "arguments": string(c.Input)}
		if c.Namespace != "" {
			item["namespace"] = c.Namespace
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}},
	}
}
