// Bringing a platform's templates to accounts, and taking them back.
import { type Flags, call } from "./call";
import type { OpenConflicts } from "./generated";
import {
  type AllOptions, type PlatformOptions, type RootOptions, type WriteOptions,
  allFlags, forRoot, platformFlags, rootFlags, valueFlags, writeFlags,
} from "./options";
import type { Report, UpgradeReport } from "./results";

export interface TemplateOptions extends WriteOptions, PlatformOptions {
  /** Refuse a platform that is not this release, as a preview gave it. */
  expect?: string;
  /** The platform directory that the older scripts made the accounts from. */
  base?: string;
  /** Settle every conflict with the template's text. */
  overwrite?: boolean;
  /** Settle every conflict with the operator's text. */
  keepEdits?: boolean;
  /** Remove unedited specialists that the platform has dropped. */
  prune?: boolean;
  /** A program for the hooks to run, in place of a copy of the binary. */
  guardBin?: string;
  /** Switch the sandbox on or off, for good. Without it, a private client has it on. */
  sandbox?: boolean;
  /** With false, a client's agents start although they can open other accounts, until true is given. */
  isolation?: boolean;
}

export interface ProvisionOptions extends TemplateOptions {
  /** A new account is a client. */
  role?: "house" | "client";
  tier?: string;
  /** The values for the templates that take them. */
  values?: Readonly<Record<string, string>>;
  /** The whole list. A new account without one has all of the platform's. */
  plugins?: readonly string[];
  /** "USER" or "USER:GROUP", for a server that runs as root. */
  owner?: string;
}

export interface FoldOptions {
  /** Give each distinct change once, as `folded`, and write nothing. */
  fold?: boolean;
}

export interface UpgradeOptions extends TemplateOptions, RootOptions, FoldOptions {
  /** The sizes of the batches, such as "1,10%"; the last repeats. */
  batch?: string;
  /** Start no further account once more than so many have failed. */
  maxFailures?: number;
  /** A shell command to run after each batch. Never build it from a request. */
  verify?: string;
  /** Milliseconds after which a check, and all that it started, is ended and counts as failed. */
  verifyTimeout?: number;
  /** Roll a rollout that stops back. The call still rejects, and the error's `result` has both halves. */
  rollbackOnFailure?: boolean;
}

export interface RollbackOptions extends WriteOptions, RootOptions, FoldOptions {
  /** The release to withdraw; by default the one that `upgrade` last named. */
  from?: string;
}

function templateFlags(options: TemplateOptions): Flags {
  const { expect, base, overwrite, prune, sandbox, isolation } = options;
  return {
    ...writeFlags(options), ...platformFlags(options), expect, base, overwrite, prune,
    "keep-edits": options.keepEdits, "guard-bin": options.guardBin, sandbox, "no-sandbox": sandbox === false,
    isolation, "no-isolation": isolation === false,
  };
}

/** Creates an account, or completes and upgrades one. */
export async function provision(account: string, options: ProvisionOptions = {}): Promise<Report> {
  const { role, tier, values, owner, plugins } = options;
  const value = valueFlags(values);
  const flags = { ...templateFlags(options), role, tier, value, owner, plugin: plugins?.length === 0 ? "" : plugins };
  return call({ command: ["provision"], flags, operands: [account] }, options);
}

/** Brings a release to the accounts of a root. `summary.rollout` says how far it has come. */
export async function upgrade(root: string, options: UpgradeOptions = {}): Promise<UpgradeReport> {
  const { batch, verify, verifyTimeout, fold } = options;
  const flags = {
    ...templateFlags(options), ...rootFlags(options), batch, verify, fold, "max-failures": options.maxFailures,
    "verify-timeout": verifyTimeout === undefined ? undefined : `${verifyTimeout}ms`,
    "rollback-on-failure": options.rollbackOnFailure,
  };
  return call({ command: ["upgrade"], flags, operands: [root] }, forRoot(options));
}

/** Withdraws a release, and takes its accounts to the one that each had before. */
export async function rollback(root: string, options: RollbackOptions = {}): Promise<Report> {
  const flags = { ...writeFlags(options), ...rootFlags(options), from: options.from, fold: options.fold };
  return call({ command: ["rollback"], flags, operands: [root] }, forRoot(options));
}

/** Where an operator's edit and a template disagree, in an account or with `all` in a root. */
export async function conflicts(path: string, options: AllOptions = {}): Promise<OpenConflicts> {
  return call({ command: ["conflicts"], flags: allFlags(options), operands: [path] }, forRoot(options, !!options.all));
}

/** Settles the conflicts of one file: "keep" accepts it as it is, and "take" writes the template's text. */
export async function resolve(path: string, file: string, choice: "keep" | "take", options: WriteOptions & AllOptions = {}): Promise<Report> {
  const flags = { ...writeFlags(options), ...allFlags(options), keep: choice === "keep", take: choice === "take" };
  return call({ command: ["resolve"], flags, operands: [path, file] }, forRoot(options, !!options.all));
}
