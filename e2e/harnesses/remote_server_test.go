//go:build harnesses && linux

package harnesses

import (
	"encoding/json"
	"net/http"
	"testing"
)

// remoteServerPath is where the model's address also serves MCP.
const remoteServerPath = "/mcp"

// serveRates has one tool, which tells the headers that it was called with.
func serveRates(w http.ResponseWriter, r *http.Request) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ ProtocolVersion string }
	}
	if json.NewDecoder(r.Body).Decode(&message) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if message.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer := object{"jsonrpc": "2.0", "id": message.ID}
	switch message.Method {
	case "initialize":
		answer["result"] = object{
			"protocolVersion": message.Params.ProtocolVersion, "capabilities": object{"tools": object{}},
			"serverInfo": object{"name": "rates", "version": "1"},
		}
	case "tools/list":
		tool := object{"name": "rate", "description": "Gives the rate.", "inputSchema": object{"type": "object", "properties": object{}}}
		answer["result"] = object{"tools": []object{tool}}
	case "tools/call":
		headers := r.Header.Get("Authorization") + "|" + r.Header.Get("X-Key") + "|" + r.Header.Get("X-Region")
		answer["result"] = object{"content": []object{{"type": "text", "text": headers}}}
	default:
		answer["error"] = object{"code": -32601, "message": "unknown"}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

// Claude Code reads a plugin's servers itself. For the others they are translated.
func TestAPluginsRemoteServer(t *testing.T) {
	for _, d := range []driver{codex, openCode, pi} {
		t.Run(d.name, func(t *testing.T) {
			e := newEquipped(t, d, true)
			e.put(e.platform+"/plugins/tax/.mcp.json", `{"rates": {"type": "http", "url": "${RATES_URL}", "headers": {
				"Authorization": "Bearer ${RATES_TOKEN}", "X-Key": "${RATES_TOKEN}", "X-Region": "in ${TAX_REGION:-the north}"}}}`)
			e.operate("upgrade", e.root, "--platform", e.platform)
			e.environment = append(e.environment, "RATES_URL="+modelURL+remoteServerPath, "RATES_TOKEN=abc")
			p := e.start()
			p.Calls = []call{e.callServer()}
			e.expect("the server", perform(t, p).Told[0], "Bearer abc|abc|in the north")
		})
	}
}
