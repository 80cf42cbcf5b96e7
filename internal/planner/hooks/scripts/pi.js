const writers = ["write", "edit", "bash"];

export default function (pi) {
  const envelope = (event, context) => ({
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    session_id: context.sessionManager?.getSessionId?.(),
    cwd: context.cwd,
  });
  pi.on("tool_call", async (event, context) => {
    if (!writers.includes(event.toolName)) return;
    const reason = await ask(["--harness", "pi"], { ...envelope(event, context), tool_input: event.input });
    if (reason) return { block: true, reason };
  });
  pi.on("tool_result", async (event, context) => {
    if (event.toolName !== "bash") return;
    const text = await ask(["bash-post", "--harness", "pi"], envelope(event, context));
    if (text) return { content: [...event.content, { type: "text", text }], isError: true };
  });
}
