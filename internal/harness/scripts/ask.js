import { spawn } from "node:child_process";

// ask runs the guard, and resolves to what the agent must be told, or to "" if
// all is well. Whatever goes wrong on the way counts as a refusal.
function ask(args, envelope) {
  return new Promise((resolve) => {
    const failed = (cause) =>
      resolve(`Blocked: the write guard ${program} did not answer (${cause}). Tell the operator.`);
    try {
      const child = spawn(program, ["guard", ...args], { stdio: ["pipe", "ignore", "pipe"], timeout: 60000 });
      let said = "";
      child.on("error", (error) => failed(error.message));
      child.on("close", (code, signal) => {
        if (code === 0) resolve("");
        else if (said.trim()) resolve(said.trim());
        else failed(signal ?? `exit ${code}`);
      });
      child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
      child.stdin.on("error", () => {}); // its exit code tells the rest
      child.stdin.end(JSON.stringify(envelope));
    } catch (error) {
      failed(error.message);
    }
  });
}
