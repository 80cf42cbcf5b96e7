import { spawn as spawnProcess, type ChildProcess, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { SpawnOptions as ProcessOptions } from "node:child_process";
import { resolve } from "node:path";
import { binaryPath } from "./binary";
import { required, type CallOptions } from "./call";

/** Node's options for a child process, but for `shell`, which would run outside the account. */
export interface SpawnOptions extends Omit<ProcessOptions, "shell" | "argv0">, Pick<CallOptions, "binary"> {
  /** Hand over no instructions, specialists or plugins. */
  plain?: boolean;
}

/**
 * Starts a command in an account as `run` does, and returns the process. A start that is refused
 * ends with exit code 1 or 2, and says why on standard error.
 */
export function spawn(
  account: string,
  command: string,
  args?: readonly string[],
  options?: SpawnOptions & { stdio?: "pipe" },
): ChildProcessWithoutNullStreams;
export function spawn(account: string, command: string, args: readonly string[], options: SpawnOptions): ChildProcess;
export function spawn(account: string, command: string, args: readonly string[] = [], options: SpawnOptions = {}): ChildProcess {
  const { binary = binaryPath(), plain, ...rest } = options;
  // The account is named from here, even if the command is to start in another folder.
  const flags = [`--account=${resolve(required("run", account))}`, ...(plain ? ["--plain"] : [])];
  return spawnProcess(binary, ["run", ...flags, "--", required("run", command), ...args], { ...rest, shell: false });
}
