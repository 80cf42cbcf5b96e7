export default function (pi) {
  const session = (context) => ({ session_id: context.sessionManager?.getSessionId?.(), cwd: context.cwd });
  const envelope = (event, context) => ({
    ...session(context),
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    shell: pi.getSettings?.().shellPath,
    tool_input: event.input,
  });
  pi.on("input", async (_, context) => {
    const refusal = await ask(["--harness", "pi"], { ...session(context), hook_event_name: "UserPromptSubmit" });
    if (!refusal) return { action: "continue" };
    if (context.hasUI) context.ui.notify(refusal, "error");
    else console.error(refusal);
    process.exitCode = 2;
    return { action: "handled" };
  });
  pi.on("tool_call", async (event, context) => {
    const reason = await ask(["--harness", "pi"], envelope(event, context));
    if (reason) return { block: true, reason };
  });
  pi.on("tool_result", async (event, context) => {
    if (event.toolName !== "bash") return;
    const output = event.content.map((part) => part.text ?? "").join("\n");
    const text = await ask(["bash-post", "--harness", "pi"], { ...envelope(event, context), tool_response: output });
    if (text) return { content: [...event.content, { type: "text", text }], isError: true };
  });
}
