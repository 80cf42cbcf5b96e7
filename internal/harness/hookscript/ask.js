import { spawn } from "node:child_process";

// ask runs the guard, and resolves to what the agent must be told, or to "" if
// all is well. Whatever goes wrong on the way counts as a refusal.
async function ask(args, envelope) {
  let timer; // spawn's own would outlive a program that never started
  try {
    return await new Promise((resolve, reject) => {
      const child = spawn(program, ["guard", ...args], { stdio: ["pipe", "ignore", "pipe"] });
      timer = setTimeout(() => child.kill("SIGKILL"), 60000);
      let said = "";
      child.on("error", reject);
      child.on("close", (code, signal) => {
        if (code === 0) resolve("");
        else if (said.trim()) resolve(said.trim());
        else reject(new Error(signal ?? `exit ${code}`));
      });
      child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
      child.stdin.on("error", () => {}); // its exit code tells the rest
      child.stdin.end(JSON.stringify(envelope));
    });
  } catch (error) {
    return `Blocked: the write guard ${program} did not answer (${error.message}). Tell the operator.`;
  } finally {
    clearTimeout(timer);
  }
}
