package codex

import "testing"

func TestTrustIsSplicedIntoCodexsConfiguration(t *testing.T) {
	const key, table = "/h/hooks.json:pre_tool_use:0:0", `[hooks.state."/h/hooks.json:pre_tool_use:0:0"]`
	for before, want := range map[string]string{
		"":                    table + "\ntrusted_hash = \"new\"\n",
		"# mine\r\nmodel='x'": "# mine\r\nmodel='x'\r\n\r\n" + table + "\r\ntrusted_hash = \"new\"\r\n",

		table + "\ntrusted_hash = 'old' # mine\n": table + "\ntrusted_hash = 'new' # mine\n",
		table + "\nenabled = true\n[other]\n":     table + "\ntrusted_hash = \"new\"\nenabled = true\n[other]\n",

		"hooks = { state = {} }\n": "", "model = ": "",
	} {
		if got, err := withTrust(before, key, "new"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}
