// Customers' profiles, suspension and strays. With `all`, the path is a root.
import { call } from "./call";
import { type AllOptions, type WriteOptions, allFlags, forRoot, valueFlags, writeFlags } from "./options";
import type { Report } from "./results";

export interface ProfileOptions extends WriteOptions, AllOptions {
  tier?: string;
  role?: "house" | "client";
  /** The values to set, for the templates that take them. The others stay. */
  values?: Readonly<Record<string, string>>;
  /** The values to remove. */
  unset?: readonly string[];
}

/** Changes an account's tier, role or values, and the files that follow from them. It stays on its release. */
export async function setProfile(path: string, options: ProfileOptions): Promise<Report> {
  const { tier, role, values, unset } = options;
  const flags = { ...writeFlags(options), ...allFlags(options), tier, role, value: valueFlags(values), unset };
  return call({ command: ["profile", "set"], flags, operands: [path] }, forRoot(options, !!options.all));
}

/** Stops an account's agents: none starts, and one that is running has every prompt and tool call refused. */
export async function suspend(path: string, options: WriteOptions & AllOptions = {}): Promise<Report> {
  return onAccounts("suspend", [path], options);
}

/** Ends a suspension. */
export async function resume(path: string, options: WriteOptions & AllOptions = {}): Promise<Report> {
  return onAccounts("resume", [path], options);
}

export interface QuarantineOptions extends WriteOptions, AllOptions {
  /** The strays to move; by default all. */
  names?: readonly string[];
}

/** Moves strays to `.quarantine/RUN/` in their account. `undo` moves them back. */
export async function quarantine(path: string, options: QuarantineOptions = {}): Promise<Report> {
  // With no name the command takes every stray, which is the opposite of an empty choice.
  if (options.names?.length === 0) {
    throw new TypeError("an empty list in `names` chooses no stray; leave it out to take all");
  }
  return onAccounts("quarantine", [path, ...(options.names ?? [])], options);
}

/** Keeps `upgrade` and `rollback` off an account. */
export async function hold(path: string, options: WriteOptions & AllOptions = {}): Promise<Report> {
  return onAccounts("hold", [path], options);
}

/** Ends a hold. */
export async function unhold(path: string, options: WriteOptions & AllOptions = {}): Promise<Report> {
  return onAccounts("unhold", [path], options);
}

function onAccounts(command: string, operands: string[], options: WriteOptions & AllOptions): Promise<Report> {
  const flags = { ...writeFlags(options), ...allFlags(options) };
  return call({ command: [command], flags, operands }, forRoot(options, !!options.all));
}
