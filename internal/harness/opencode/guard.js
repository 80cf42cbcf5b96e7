import { existsSync } from "node:fs";
import { resolve } from "node:path";

const shell = resolve(process.env.XDG_CONFIG_HOME || `${process.env.HOME}/.config`, "opencode/sitedesk-bash");

export const SitedeskGuard = async ({ directory }) => {
  let settings = {};
  const envelope = (call, args) => ({
    tool_name: call.tool,
    tool_use_id: call.callID,
    session_id: call.sessionID,
    cwd: directory,
    shell: settings.shell,
    tool_input: args,
  });
  return {
    // The sandbox's shell is there once the sandbox has been asked for. Plugins
    // that run later get the same object, and what they assign is dropped.
    config: async (config) => {
      settings = config;
      if (existsSync(shell)) Object.defineProperty(config, "shell", { get: () => shell, set() {}, enumerable: true, configurable: true });
    },
    "shell.env": async (_, { env }) => {
      if (settings.shell === shell) env.SITEDESK_SESSION_DIR = directory;
    },
    "chat.message": async ({ sessionID, agent }) => {
      const prompt = { hook_event_name: "UserPromptSubmit", session_id: sessionID, cwd: directory };
      // A specialist that is named like one of OpenCode's own agents must not stop that one.
      if (agent?.startsWith("specialists:")) prompt.agent_type = agent;
      const refusal = await ask(["--harness", "opencode"], prompt);
      if (!refusal) return;
      console.error(refusal); // OpenCode does not show the error's text
      throw new Error(refusal);
    },
    "tool.execute.before": async (call, { args }) => {
      const refusal = await ask(["--harness", "opencode"], envelope(call, args));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (call, result) => {
      if (call.tool !== "bash") return;
      const text = await ask(["bash-post", "--harness", "opencode"], { ...envelope(call, call.args), tool_response: result.output });
      if (text) result.output += `\n\n${text}`;
    },
  };
};
