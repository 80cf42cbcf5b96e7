const writers = ["write", "edit", "bash"];
const readers = ["read", "grep", "find", "ls"];

export default function (pi) {
  const shell = () => pi.getSettings?.().shellPath;
  const envelope = (event, context) => ({
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    session_id: context.sessionManager?.getSessionId?.(),
    cwd: context.cwd,
    shell: shell(),
    tool_input: event.input,
  });
  pi.on("tool_call", async (event, context) => {
    const writes = writers.includes(event.toolName);
    if (!writes && !readers.includes(event.toolName)) return;
    const reason = await ask(["--harness", "pi"], envelope(event, context));
    // Without the sandbox, a guard that does not answer stops no read.
    if (reason && (writes || shell()?.endsWith("/sitedesk-bash") || reason.startsWith("[fs-guard]"))) return { block: true, reason };
  });
  pi.on("tool_result", async (event, context) => {
    if (event.toolName !== "bash") return;
    const output = event.content.map((part) => part.text ?? "").join("\n");
    const text = await ask(["bash-post", "--harness", "pi"], { ...envelope(event, context), tool_response: output });
    if (text) return { content: [...event.content, { type: "text", text }], isError: true };
  });
}
