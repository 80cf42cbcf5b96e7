const writers = ["write", "edit", "multiedit", "apply_patch", "patch", "bash"];

export const SitedeskGuard = async ({ directory }) => {
  const envelope = (call) => ({
    tool_name: call.tool,
    tool_use_id: call.callID,
    session_id: call.sessionID,
    cwd: directory,
  });
  return {
    "tool.execute.before": async (call, { args }) => {
      if (!writers.includes(call.tool)) return;
      const refusal = await ask(["--harness", "opencode"], { ...envelope(call), tool_input: args });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (call, result) => {
      if (call.tool !== "bash") return;
      const strays = await ask(["bash-post", "--harness", "opencode"], envelope(call));
      if (strays) result.output += `\n\n${strays}`;
    },
  };
};
