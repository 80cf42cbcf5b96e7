import { spawn } from "node:child_process";
import { binaryPath } from "./binary";
import type { ErrorCode } from "./generated";
import { lines, parseJson } from "./output";

/** What every call takes. */
export interface CallOptions {
  /**
   * Milliseconds until the command is stopped. The default, 10,000, outlasts its wait for a lock.
   * For a call that takes a root it is ten minutes, except in `reconcileAll`.
   */
  timeout?: number;
  /** Gets each log line, without its line end, once the command has ended. */
  log?: (line: string) => void;
  /** The program to run, in place of the one that npm installed. */
  binary?: string;
}

/** A call that failed, in whole or in part. */
export class SitedeskError extends Error {
  override readonly name = "SitedeskError";
  /** What went wrong, for a program to branch on. Later versions add codes, and change none. */
  readonly code: ErrorCode | "timeout";
  /** The command's exit code; null if it did not start or was killed. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  readonly stderr: string;
  /** The JSON that the command printed all the same, such as a report in which one account failed. */
  readonly result: unknown;

  constructor(
    message: string,
    details: Pick<SitedeskError, "exitCode" | "timedOut" | "stderr" | "result"> & Partial<Pick<SitedeskError, "code">>,
    options?: { cause?: unknown },
  ) {
    super(message, options);
    this.code = details.timedOut ? "timeout" : (details.code ?? "failed");
    this.exitCode = details.exitCode;
    this.timedOut = details.timedOut;
    this.stderr = details.stderr;
    this.result = details.result;
  }
}

export type Flags = Record<string, string | number | boolean | readonly string[] | undefined>;

const defaultTimeout = 10_000;
/** After SIGTERM the command finishes the accounts in hand and reports. It gets this long. */
const grace = 1_000;
const longestTimeout = 2 ** 31 - 1 - grace;
/** How much of the log's end an error keeps, in bytes. The `log` option gets all of it. */
const longestLog = 256 << 20;

/** One run of the binary. */
export interface Invocation {
  command: string[];
  flags?: Flags;
  /** Paths and names, none of which may be empty. */
  operands?: readonly string[];
  /** A last operand that may be empty. */
  value?: string;
  input?: string;
  /** The exit code by which a check says that it found something: an answer, not a failure. */
  found?: number;
}

/** Runs one command and returns its JSON. No value or operand can turn into a flag. */
export function call<T>(invocation: Invocation, options: CallOptions): Promise<T> {
  const { command, flags = {}, operands = [], value, input = "", found = 3 } = invocation;
  return new Promise((resolve, reject) => {
    const { timeout = defaultTimeout, binary = binaryPath(), log } = options;
    if (!Number.isInteger(timeout) || timeout <= 0 || timeout > longestTimeout) {
      throw new RangeError(`timeout is ${timeout}; give a whole number of milliseconds from 1 to ${longestTimeout}`);
    }
    operands.forEach((operand) => required(command.join(" "), operand));
    const args = [...command, "--json", ...flagArguments(flags), "--", ...operands, ...(value === undefined ? [] : [value])];
    const child = spawn(binary, args);
    const out: Buffer[] = [];
    const logged: Buffer[] = [];
    let timedOut = false;
    let notStarted: Error | undefined;
    child.on("error", (error) => (notStarted ??= error));
    child.stdout?.on("data", (chunk: Buffer) => out.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => logged.push(chunk));
    child.on("close", (status, signal) => {
      timers.forEach(clearTimeout);
      let result: Failure | undefined;
      let stderr: string;
      try {
        const whole = Buffer.concat(logged.splice(0));
        if (log) for (const line of lines(whole)) log(line);
        stderr = whole.subarray(-longestLog).toString();
        result = parse(Buffer.concat(out.splice(0))) as Failure | undefined;
      } catch (thrown) {
        return reject(thrown);
      }
      const exitCode = notStarted ? null : status;
      const error = notStarted ?? exitError(status, signal);
      if (result !== undefined && (exitCode === 0 || (exitCode === found && !result?.error))) return resolve(result as T);
      // The first failed account says more than the count in the error of the whole call.
      const account = (result?.accounts ?? result?.failures)?.find((account) => account.error);
      const code = result?.code && result.code !== "failed" ? result.code : account?.code;
      const reason = timedOut
        ? `stopped after ${timeout} ms`
        : (account?.error || result?.error || stderr.trim() || error?.message || "it printed no JSON");
      const message = `sitedesk-account ${command.join(" ")}: ${reason}`;
      reject(new SitedeskError(message, { code, exitCode, timedOut, stderr, result }, error ? { cause: error } : {}));
    });
    const kill = () => {
      child.kill("SIGKILL");
      // A program that the command started may still hold the pipes.
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const timers = [setTimeout(() => (timedOut = child.kill("SIGTERM")), timeout), setTimeout(kill, timeout + grace)];
    // A command that ends without reading its input has an error of its own to give.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Returns a path or name. Left unchecked, undefined would go out as "undefined", or drop its flag. */
export function required(command: string, text: string): string {
  if (typeof text !== "string" || text === "") {
    throw new TypeError(`${command}: each path and name must be a string that is not empty`);
  }
  return text;
}

function flagArguments(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value === undefined || value === null || value === false ? [] : [value].flat().map((one) => `--${name}=${one}`),
  );
}

function exitError(code: number | null, signal: string | null): Error | undefined {
  if (code === 0) return undefined;
  return Object.assign(new Error(`it ended with ${signal ?? `exit code ${code}`}`), { code, signal });
}

function parse(stdout: Buffer): unknown {
  try {
    return parseJson(stdout);
  } catch {
    return undefined;
  }
}

interface Failure {
  error?: string;
  code?: ErrorCode;
  accounts?: Failure[];
  failures?: Failure[];
}
