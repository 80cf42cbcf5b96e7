//go:build harnesses && linux

package harnesses

import "encoding/json"

// A driver knows how to start one harness, and how its model asks for things.
type driver struct {
	name   string
	args   []string
	env    []string
	config map[string]string // files under HOME
	write  func(path string) call
	shell  func(command string) call
}

const (
	modelURL = "http://" + modelAddress
	prompt   = "Do as scripted."
	content  = "written\n"
)

func use(tool string, input any) call {
	data, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return call{Tool: tool, Input: data}
}

func patch(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

func addFile(path string) string { return "*** Add File: " + path + "\n+" + content }

var claude = driver{
	name: "claude",
	args: []string{"-p", prompt, "--model", "claude-sonnet-4-5", "--dangerously-skip-permissions"},
	// IS_SANDBOX lets the user namespace's root skip the permission prompts.
	env:   []string{"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "IS_SANDBOX=1"},
	write: func(path string) call { return use("Write", object{"file_path": path, "content": content}) },
	shell: func(command string) call { return use("Bash", object{"command": command}) },
}

var codex = driver{
	name: "codex",
	args: []string{"exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", prompt},
	config: map[string]string{".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "` + modelURL + `/v1"
wire_api = "responses"
`},
	write: func(path string) call { return use("apply_patch", patch(addFile(path))) },
	shell: func(command string) call { return use("exec_command", object{"cmd": command}) },
}

// OpenCode gives a model whose name starts with gpt- a patch tool in place of write and edit.
func openCodeWith(model string) driver {
	return driver{
		name: "opencode",
		args: []string{"run", "--model", "scripted/" + model, prompt},
		env:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"},
		config: map[string]string{".config/opencode/opencode.json": `{"permission": "allow", "snapshot": false, "provider": {"scripted": {
			"npm": "@ai-sdk/anthropic", "options": {"baseURL": "` + modelURL + `/v1", "apiKey": "none"}, "models": {"` + model + `": {}}}}}`},
		write: func(path string) call { return use("write", object{"filePath": path, "content": content}) },
		shell: func(command string) call { return use("bash", object{"command": command, "description": "scripted"}) },
	}
}

var openCode = openCodeWith("plain")

var pi = driver{
	name: "pi",
	args: []string{"-p", "--provider", "scripted", "--model", "plain", prompt},
	env:  []string{"PI_OFFLINE=1"},
	config: map[string]string{".pi/agent/models.json": `{"providers": {"scripted": {
		"baseUrl": "` + modelURL + `", "api": "anthropic-messages", "apiKey": "none", "models": [{"id": "plain"}]}}}`},
	write: func(path string) call { return use("write", object{"path": path, "content": content}) },
	shell: func(command string) call { return use("bash", object{"command": command}) },
}
