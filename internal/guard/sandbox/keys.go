package sandbox

import (
	"slices"
	"strings"
)

// modelProviders start the names of the variables from which the harnesses take a model's key.
// MODEL and LLM are for a provider that the platform configures itself.
var modelProviders = strings.Fields(`
	MODEL LLM LITELLM CLAUDE CODEX OPENCODE PI
	AI_GATEWAY ANTHROPIC ANT_LING AWS_BEARER AZURE_OPENAI BASETEN CEREBRAS COHERE COPILOT DEEPINFRA DEEPSEEK FIREWORKS
	GEMINI GOOGLE_CLOUD_API GOOGLE_GENERATIVE_AI GROQ KIMI MINIMAX MISTRAL MOONSHOT NVIDIA_API OPENAI OPENROUTER
	PERPLEXITY QWEN TOGETHER XAI XIAOMI ZAI`)

// secretWords, as a word of such a name, tell a key from a setting.
var secretWords = []string{"KEY", "TOKEN", "SECRET", "HEADERS", "CONTENT", "PASSWORD", "PASSPHRASE"}

// modelKeys names the variables that hold a model's key, also those that hold a copy of one.
func modelKeys(environ []string) (names []string) {
	const shortestKey = 16 // A shorter value may be part of another by chance.
	viaBedrock := slices.ContainsFunc(environ, func(set string) bool { return strings.HasPrefix(set, "CLAUDE_CODE_USE_BEDROCK=") })
	var keys []string
	for _, set := range environ {
		name, value, _ := strings.Cut(set, "=")
		if isModelKey(name) || viaBedrock && (name == "AWS_SECRET_ACCESS_KEY" || name == "AWS_SESSION_TOKEN") {
			names = append(names, name)
			if len(value) >= shortestKey {
				keys = append(keys, value)
			}
		}
	}
	for _, set := range environ {
		name, value, _ := strings.Cut(set, "=")
		if slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(value, key) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isModelKey(name string) bool {
	fromProvider := slices.ContainsFunc(modelProviders, func(provider string) bool { return strings.HasPrefix(name, provider+"_") })
	isSecret := func(word string) bool { return slices.Contains(secretWords, word) }
	return fromProvider && slices.ContainsFunc(strings.Split(name, "_"), isSecret)
}
