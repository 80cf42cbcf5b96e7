// What has happened in accounts: their history and their audit trail.
import { call } from "./call";
import type { AuditEvents, AuditSummary, EventKind } from "./generated";
import { type AllOptions, type WriteOptions, allFlags, forRoot, writeFlags } from "./options";
import type { History, UndoReport } from "./results";

export interface HistoryOptions extends AllOptions {
  /** Only the run with this id. */
  run?: string;
  /** Give each run's changes as a unified diff. */
  diff?: boolean;
}

export interface UndoOptions extends WriteOptions, AllOptions {
  /** The run's id. For one account it defaults to the latest; with `all` it is needed. */
  run?: string;
  /** Also replace files that have changed since the run. */
  force?: boolean;
}

export interface AuditOptions extends AllOptions {
  /** A time, or an age such as "24h" or "7d". */
  since?: Date | string;
  kind?: EventKind | readonly EventKind[];
  /** The guard's reason, such as "top-level". */
  reason?: string | readonly string[];
}

/** The runs that changed an account, or with `all` each account of a root. */
export async function history(path: string, options: HistoryOptions = {}): Promise<History> {
  const flags = { ...allFlags(options), run: options.run, diff: options.diff };
  return call({ command: ["history"], flags, operands: [path] }, forRoot(options, !!options.all));
}

/** Takes a run back in an account, or with `all` across a root. */
export async function undo(path: string, options: UndoOptions = {}): Promise<UndoReport> {
  const flags = { ...writeFlags(options), ...allFlags(options), run: options.run, force: options.force };
  return call({ command: ["undo"], flags, operands: [path] }, forRoot(options, !!options.all));
}

function auditFlags(options: AuditOptions) {
  const { since, kind, reason } = options;
  return { ...allFlags(options), since: since instanceof Date ? since.toISOString() : since, kind, reason };
}

/** Who changed what, and what the guard stopped, oldest first. */
export async function audit(path: string, options: AuditOptions = {}): Promise<AuditEvents> {
  return call({ command: ["audit"], flags: auditFlags(options), operands: [path] }, forRoot(options, !!options.all));
}

/** The guard's events counted by reason and path, the commonest first. */
export async function auditSummary(path: string, options: AuditOptions = {}): Promise<AuditSummary> {
  return call({ command: ["audit"], flags: { ...auditFlags(options), summary: true }, operands: [path] }, forRoot(options, !!options.all));
}
