// The JSON that the commands print.

export type FindingKind =
  | "stray"
  | "agent-parity"
  | "store-unreadable"
  | "no-allowed-fence"
  | "guard-unregistered"
  | "name-mismatch"
  | "plugin-missing"
  | "legacy-regions"
  | "legacy-unreadable"
  | "conflict"
  | "dropped";

/** Something that is reported and never acted on. */
export interface Finding {
  kind: FindingKind;
  path: string;
  line?: number;
  message: string;
}

export interface Change {
  /** From the account, with slashes. */
  path: string;
  op: "create" | "update" | "remove" | "move" | "mkdir" | "rmdir";
  /** Where a moved file was. */
  from?: string;
  /** One word for each job that asked for the change. */
  why?: string[];
}

/** An account's routing lines after a run. */
export interface Routing {
  specialists: number;
  appended: number;
  existing: number;
  kept: number;
  withheld: string[];
  storeUnreadable?: boolean;
}

export interface AccountResult {
  /** The directory's name. */
  account: string;
  /** In a dry run, "changed" means that it would change. */
  outcome: "unchanged" | "changed" | "skipped" | "failed";
  changes: Change[];
  findings: Finding[];
  error?: string;
  /** Why it was skipped, wholly or in part. */
  note?: string;
  diff?: string;
  routing?: Routing;
  /** Its deny fence has rows. */
  fenced?: boolean;
  /** The guard's hooks are registered. */
  guarded?: boolean;
}

export interface Report {
  /** The id that `history` and `undo` know the run by. */
  run: string;
  accounts: AccountResult[];
  summary: { accounts: number; changed: number; unchanged: number; skipped: number; failed: number };
  /** Only in the `result` of an error. */
  error?: string;
}

export interface Switched {
  account: string;
  slug: string;
  disabled: boolean;
  /** False if the specialist was switched but its routing line could not be. */
  routingReconciled: boolean;
  /** Why not. */
  routingError?: string;
  run?: string;
  changes: Change[];
  findings: Finding[];
  /** Only in the `result` of an error. */
  error?: string;
}

export interface Specialist {
  name: string;
  status: "ok" | "disabled (operator)" | "missing file" | "degraded — chrome not running";
}

export interface Status {
  /** The directory's name. */
  account: string;
  registered: number;
  missing: number;
  disabled: number;
  specialists: Specialist[];
  /** Names in the disabled store that have no routing line. */
  withheld: string[];
  findings: Finding[];
  /** Its deny fence has rows. */
  fenced: boolean;
  /** Whether Claude Code would run the guard. */
  guard: "enforced" | "legacy" | "not installed" | "awaiting trust" | "absent";
  /** If not, the cause and the cure. */
  guardDetail?: string;
  /** Only in the `result` of an error. */
  error?: string;
}

export interface SettingsVerdict {
  /** The guarded settings that differ, sorted. The edit may be saved only if there are none. */
  guarded: string[];
}
