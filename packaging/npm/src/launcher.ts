#!/usr/bin/env node
// Stands in for the native binary: same arguments, streams, signals and ending.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { binaryPath } from "./binary";

const forwarded = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;
const args = process.argv.slice(2);

function fail(error: unknown): void {
  console.error(`sitedesk-account: ${error instanceof Error ? error.message : error}`);
  // A harness lets a write through on any exit code but 2.
  process.exitCode = args[0] === "guard" ? 2 : 1;
}

function launch(): void {
  const binary = binaryPath();
  // Listen first: a signal that ended Node now would leave the child running.
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
  for (const signal of forwarded) process.on(signal, forward);
  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    if (signal === null) {
      process.exitCode = code ?? 1;
      return;
    }
    // Node ignores SIGPIPE; for such a signal, the shell's 128 + n is what remains.
    process.exitCode = 128 + constants.signals[signal];
    process.off(signal, forward);
    process.kill(process.pid, signal);
  });
}

try {
  launch();
} catch (error) {
  fail(error);
}
