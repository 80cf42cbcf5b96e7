#!/usr/bin/env node
// Stands in for the native binary: same arguments, streams, signals and ending.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { binaryPath } from "./binary";
import { Group } from "./group";

const forwarded = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;
const args = process.argv.slice(2);

function fail(error: unknown): void {
  console.error(`sitedesk-account: ${error instanceof Error ? error.message : error}`);
  // A harness lets a write through on any exit code but 2.
  process.exitCode = args[0] === "guard" ? 2 : 1;
}

function launch(): void {
  const binary = binaryPath();
  const forward = async (signal: NodeJS.Signals): Promise<void> => {
    if (!(await group.received(signal))) child.kill(signal);
  };
  // Listen first: a signal that ended Node now would leave the child running.
  for (const signal of forwarded) process.on(signal, forward);
  const child = spawn(binary, args, { stdio: "inherit" });
  // It starts after the child, so that no signal from before that is taken for one that the child has had.
  const group = new Group();
  const stopWatching = (): void => {
    for (const signal of forwarded) process.off(signal, forward);
    group.stop();
  };
  child.on("error", (error) => {
    stopWatching();
    fail(error);
  });
  child.on("exit", (code, signal) => {
    stopWatching();
    if (signal === null) {
      process.exitCode = code ?? 1;
      return;
    }
    // Node ignores SIGPIPE; for such a signal, the shell's 128 + n is what remains.
    process.exitCode = 128 + constants.signals[signal];
    process.kill(process.pid, signal);
  });
}

try {
  launch();
} catch (error) {
  fail(error);
}
