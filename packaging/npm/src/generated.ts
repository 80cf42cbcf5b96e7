// Code generated from the Go result types by internal/tools/tstypes. DO NOT EDIT.

/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** AccountHistory is the recorded runs of one account, oldest first. */
export interface AccountHistory {
  account: string;
  runs: RecordedRun[];
  error?: string;
  code?: ErrorCode;
}

/** AccountResult is what a run did to one account, or in a dry run would do. */
export interface AccountResult {
  /** the directory's name */
  account: string;
  outcome: Outcome;
  changes: Change[];
  findings: Finding[];
  /** Err as text */
  error?: string;
  /** the kind of the error, for programs */
  code?: ErrorCode;
  /** why it was skipped, wholly or in part */
  note?: string;
  diff?: string;
  /** null if the lines were not reconciled */
  routing?: Routing;
  /** its deny fence has rows */
  fenced?: boolean;
  /** this tool's hooks are registered */
  guarded?: boolean;
  /** no agent may work in it */
  suspended?: boolean;
  /** if the run made the account private, or took that back */
  defaults?: Defaults;
  /** the one that its text is on, if that is recorded */
  release?: string;
  /** the run made the account */
  created?: boolean;
}

/** AccountSample counts accounts and remembers the first few. */
export interface AccountSample {
  count: number;
  first: string[];
}

/** AccountSetting is one account's value of a key. Its source is "none" if the account has no such setting, or could not be read. */
export interface AccountSetting {
  account: string;
  key: string;
  value: Json;
  source: SettingSource;
  class: SettingClass;
  default: Json;
  /** isDefault is true also if the file repeats the default. */
  isDefault: boolean;
  reason: string;
  consent: Consent | null;
  error?: string;
  code?: ErrorCode;
}

/** AuditCount is how often the guard gave one reason for one path. */
export interface AuditCount {
  reason: string;
  path: string;
  count: number;
  /** in how many accounts */
  accounts: number;
  last: string;
}

/** AuditEvent is one line of the trail. It never holds a command's text or a file's content. */
export interface AuditEvent {
  /** Append sets it if it is zero */
  time: string;
  /** the directory's name */
  account: string;
  kind: EventKind;
  /** Of a change. */
  run?: string;
  /** the subcommand, such as "settings set" */
  command?: string;
  /** the specialist, plugin, key, release or run */
  subject?: string;
  /** as the caller gave it */
  actor?: string;
  /** the caller's real user id */
  uid?: number;
  why?: string;
  /** Of the guard's events. */
  path?: string;
  reason?: string;
  /** of the rule in SCHEMA.md */
  line?: number;
  harness?: string;
  tool?: string;
  /** the harness's id of the conversation */
  session?: string;
  /** the harness's id of the tool call */
  call?: string;
}

/** AuditEvents is the chosen events of one account or many. */
export interface AuditEvents {
  /** oldest first */
  events: AuditEvent[];
  /** completeSince has each stream that may have dropped events which were asked for, and the time from which it has all. */
  completeSince?: Partial<Record<AuditStream, string>>;
  /** such as a damaged file, or an account that could not be read */
  warnings?: string[];
  error?: string;
  code?: ErrorCode;
}

/** AuditStream says who is behind an event or a run. Each stream has a file of its own. The operator's only grows; the other two are bounded, since an agent can fill them. */
export type AuditStream =
  | "operator"
  | "job"
  | "agent";

/** AuditSummary counts the guard's events by reason and path. */
export interface AuditSummary {
  /** the commonest first */
  counts: AuditCount[];
  /** completeSince has each stream that may have dropped events which were asked for, and the time from which it has all. */
  completeSince?: Partial<Record<AuditStream, string>>;
  /** such as a damaged file, or an account that could not be read */
  warnings?: string[];
  error?: string;
  code?: ErrorCode;
}

/** Change is one thing that a run does to an account. */
export interface Change {
  /** from the account, with slashes */
  path: string;
  op: ChangeOp;
  /** where a moved file was */
  from?: string;
  /** one word for each job that asked for it */
  why?: string[];
}

/** ChangeOp is what a change does to its path. */
export type ChangeOp =
  | "create"
  | "update"
  | "remove"
  | "move"
  | "mkdir"
  | "rmdir"
  | "chmod";

/** CheckedPath is the decision that a file tool would get for one path. */
export interface CheckedPath {
  /** as it was given */
  path: string;
  allowed: boolean;
  reason?: GuardReason;
  rule: string;
  cure?: string;
  schema?: string;
  line?: number;
}

/** Conflict is one disagreement between an operator and a template, in every account that has it. */
export interface Conflict {
  /** as resolve takes it */
  path: string;
  /** The three versions of the lines, each line with its newline. */
  base: string;
  operator: string;
  template: string;
  /** without one, it is not known who changed what */
  hasBase: boolean;
  /** note says why there are no lines to show, as for a file that is a link. */
  note?: string;
  places: ConflictPlace[];
}

/** ConflictPlace is where a conflict stands in one account. */
export interface ConflictPlace {
  account: string;
  /** a disabled specialist's is its parked one */
  path: string;
  first: number;
  last: number;
}

/** ConflictsSummary counts what Conflicts read. */
export interface ConflictsSummary {
  accounts: number;
  /** accounts */
  conflicted: number;
  /** equal ones count once */
  conflicts: number;
  failed: number;
}

/** Consent is one recorded answer. */
export interface Consent {
  key: string;
  value: Json;
  answer: ConsentAnswer;
  time: string;
}

/** ConsentAnswer is what the user said to a consent question. The zero value is no answer. */
export type ConsentAnswer =
  | "yes"
  | "no";

/** Defaults says what a run did to the defaults that make an existing account private. */
export type Defaults =
  | "on"
  | "on, needs run"
  | "taken back";

/** Defect is one finding of the lint. It is an error that reads "file:line: message". */
export interface Defect {
  kind: string;
  file: string;
  line: number;
  message: string;
}

/** ErrorCode names a kind of error for programs. Later releases add codes, and change none. */
export type ErrorCode =
  | "failed"
  | "usage"
  | "unknown-account"
  | "unknown-specialist"
  | "unknown-plugin"
  | "unknown-tier"
  | "missing-value"
  | "unknown-run"
  | "unknown-release"
  | "unknown-key"
  | "no-accounts"
  | "no-conflict"
  | "locked"
  | "store-unreadable"
  | "invalid-file"
  | "invalid-platform"
  | "invalid-value"
  | "damaged-account"
  | "damaged-state"
  | "newer-format"
  | "changed-since"
  | "unexpected-release"
  | "rollout-stopped"
  | "guarded"
  | "needs-consent"
  | "link-refused"
  | "permission-denied"
  | "disk-full"
  | "system-error"
  | "unsupported"
  | "interrupted"
  | "suspended";

/** EventKind names a sort of event. */
export type EventKind =
  | "change"
  | "blocked"
  | "stray"
  | "denied"
  | "error";

/** Failure is the document of a command that failed before it had a result. */
export interface Failure {
  error: string;
  code: ErrorCode;
}

/** Finding is something that is reported and never acted on. */
export interface Finding {
  kind: FindingKind;
  path: string;
  line?: number;
  message: string;
}

/** FindingKind names a sort of finding. */
export type FindingKind =
  | "stray"
  | "agent-parity"
  | "store-unreadable"
  | "no-allowed-fence"
  | "guard-unregistered"
  | "name-mismatch"
  | "plugin-missing"
  | "plugin-damaged"
  | "legacy-regions"
  | "legacy-unreadable"
  | "conflict"
  | "dropped"
  | "renamed"
  | "restored"
  | "misread"
  | "missing-file"
  | "deny-row-missing"
  | "stale-platform"
  | "release-missing"
  | "release-withdrawn"
  | "release-failed"
  | "upgrade-unfinished"
  | "settings-invalid"
  | "displaced"
  | "trail-failed"
  | "trail-damaged"
  | "not-private"
  | "unrecorded-claim"
  | "open-to-others"
  | "sandbox-missing"
  | "isolation-missing"
  | "sandbox-blocked"
  | "tier-unknown"
  | "profile-changed"
  | "profile-misread";

/** FoldedChange is a change that some accounts of a preview have in common. */
export interface FoldedChange {
  path: string;
  accounts: AccountSample;
  /** runs of changed lines, each line with its + or - */
  blocks: string[];
}

/** GuardCheckResult is the guard's decision for each path, in the order given. */
export interface GuardCheckResult {
  paths: CheckedPath[];
}

/** GuardReason says which rule blocks a write. Log readers match these words. */
export type GuardReason =
  | "top-level"
  | "account-machinery"
  | "declared-file"
  | "over-deep"
  | "bad-name"
  | "other-account"
  | "home-root"
  | "bad-input"
  | "not-isolated"
  | "suspended"
  | "disabled-specialist"
  | "tool-not-granted";

/** GuardState says whether a hook would run. */
export type GuardState =
  | "off"
  | "enforced"
  | "legacy"
  | "not installed"
  | "awaiting trust"
  | "absent";

/** HistorySummary counts what History read. */
export interface HistorySummary {
  accounts: number;
  records: number;
  failed: number;
}

/** ListSummary is what FromList came to. */
export interface ListSummary {
  accounts: number;
  changed: number;
  unchanged: number;
  skipped: number;
  failed: number;
  /** after an upgrade or a rollback, or while a rollout is open */
  rollout?: Rollout;
  /** of the accounts that changed */
  created: number;
  /** the root's accounts that the list lacks; they stay as they are */
  unlisted: string[];
  /** the headings that nothing reads */
  unusedColumns: string[];
}

/** OpenConflicts is the result of Conflicts. */
export interface OpenConflicts {
  /** the commonest first */
  conflicts: Conflict[];
  /** accounts whose conflicts are not all known */
  failures: AccountResult[];
  summary: ConflictsSummary;
  error?: string;
  code?: ErrorCode;
}

/** Outcome is how a run ended for one account. */
export type Outcome =
  | "unchanged"
  | "changed"
  | "skipped"
  | "failed";

/** RecordedRun is one record, for people and programs. */
export interface RecordedRun {
  run: string;
  time: string;
  command: string;
  /** the specialist, plugin, key or release */
  subject?: string;
  actor?: string;
  why?: string;
  undoes?: string;
  changes: Change[];
  diff?: string;
}

/** ReleaseCount is how many accounts are on a release. */
export interface ReleaseCount {
  /** empty if it is not known */
  release: string;
  version?: string;
  accounts: number;
}

/** ReleaseGroup is the accounts that are on one release. */
export interface ReleaseGroup {
  /** empty if theirs is not known */
  release: string;
  version?: string;
  held?: boolean;
  accounts: string[];
}

/** ReleaseState says how an account's release compares with the one that it should be on: the named platform, or else its root's newest that is neither withdrawn nor failed. */
export type ReleaseState =
  | "current"
  | "behind"
  | "held"
  | "unknown";

/** Rollout is how far a release has come in a root. */
export interface Rollout {
  /** the one that was named, or withdrawn */
  release: string;
  version?: string;
  /** the periodic job keeps each account on its own release */
  open: boolean;
  /** while it is open */
  opened?: string;
  /** by failures, a verification or a rollback */
  stopped?: boolean;
  /** the release's verification failed, and has not passed since */
  failed?: boolean;
  /** rolledBack says that the call took its stopped rollout back, and Overruled that another call's rollback stopped it. */
  rolledBack?: boolean;
  overruled?: boolean;
  /** guardReplaced says that the rollout has closed, and only then brought the root its guard. */
  guardReplaced?: boolean;
  /** releases says which accounts are on which release, if they are not all on this one. */
  releases?: ReleaseGroup[];
}

/** Routing counts an account's routing lines after a run. */
export interface Routing {
  /** live and not withheld: Appended + Existing */
  specialists: number;
  appended: number;
  existing: number;
  /** lines in the file */
  kept: number;
  /** the disabled store's names, sorted */
  withheld: string[];
  storeUnreadable?: boolean;
}

/** SandboxRow says whether a harness confines an agent's commands. */
export interface SandboxRow {
  harness: string;
  state: GuardState;
  /** what is wrong, and the cure */
  detail?: string;
  /** how Codex must be started for it */
  start?: string;
}

/** SandboxSummary is the sandbox of one account. */
export interface SandboxSummary {
  /** state is that of the first harness in use which does not enforce it, if there is one. */
  state: GuardState;
  detail?: string;
  /** unless it is off under all */
  harnesses?: SandboxRow[];
}

/** Setting is a key with its effective value. */
export interface Setting {
  key: string;
  value: Json;
  source: SettingSource;
  class: SettingClass;
  default: Json;
  /** isDefault is true also if the file repeats the default. */
  isDefault: boolean;
  reason: string;
  consent: Consent | null;
}

/** SettingChange is the result of setting or unsetting one key. */
export interface SettingChange {
  run: string;
  key: string;
  class?: SettingClass;
  value?: Json;
  outcome: SettingOutcome;
  changes: Change[];
  /** keys that changed too, through a YAML anchor */
  also?: string[];
  diff?: string;
  findings?: Finding[];
  /** the key that is guarded or needs consent */
  refusedKey?: string;
  /** why it is guarded */
  reason?: string;
  /** what to ask the user */
  question?: string;
  error?: string;
  code?: ErrorCode;
}

/** SettingClass says who may write a key. A later letter is stricter. */
export type SettingClass =
  | "A"
  | "B"
  | "C";

/** SettingOutcome is how a change of settings ended. */
export type SettingOutcome =
  | "changed"
  | "unchanged"
  | "failed"
  | "guarded"
  | "needs-consent"
  | "declined";

/** SettingSource says where a setting's value comes from. */
export type SettingSource =
  | "file"
  | "default"
  | "none";

/** SettingSummary counts accounts by their value of a key. */
export interface SettingSummary {
  accounts: number;
  default: number;
  custom: number;
  /** they have no such setting */
  absent: number;
  failed: number;
}

/** SettingsApplied is the result of replacing a settings file. */
export interface SettingsApplied {
  run: string;
  outcome: SettingOutcome;
  /** the settings whose values differ, sorted */
  keys: string[];
  /** those of them that are guarded and were not confirmed */
  guarded: string[];
  changes: Change[];
  diff?: string;
  findings?: Finding[];
  error?: string;
  code?: ErrorCode;
}

/** SettingsLint is every defect of a contract and its defaults. */
export interface SettingsLint {
  defects: Defect[];
}

/** SettingsList is every setting, sorted by key. */
export interface SettingsList {
  settings: Setting[];
}

/** SettingsVerdict is the result of Check. */
export interface SettingsVerdict {
  /** guarded lists the changed settings that are guarded, sorted. */
  guarded: string[];
}

/** Specialist is one routing line. */
export interface Specialist {
  name: string;
  status: SpecialistState;
}

/** SpecialistState is what a routing line leads to. */
export type SpecialistState =
  | "ok"
  | "disabled (operator)"
  | "missing file"
  | "degraded — chrome not running";

/** Status is the state of one account. */
export interface Status {
  /** the directory's name */
  account: string;
  /** routing lines */
  registered: number;
  missing: number;
  disabled: number;
  /** in file order */
  specialists: Specialist[];
  /** names in the store that have no line */
  withheld: string[];
  /** each a reconcile.Finding */
  findings: Finding[];
  /** its deny fence has rows */
  fenced: boolean;
  /** guard is "enforced" if Claude Code and every other harness that the user has would run the hooks, and else what hooks status says. GuardDetail then gives the cause and the cure. */
  guard: Exclude<GuardState, "off">;
  guardDetail?: string;
  sandbox: SandboxSummary;
  /** it is new, or an upgrade has given it the defaults */
  private: boolean;
  /** no agent may work in it */
  suspended: boolean;
  /** empty if it is not known */
  release: string;
  /** of that release, if it has one */
  version: string;
  releaseState: ReleaseState;
  /** files in which the operator changed a template; null if that is not known */
  edited: string[] | null;
  /** its release's files that the operator deleted, and that stay so */
  deleted?: string[];
  role: string;
  tier: string;
  /** the enabled ones; null if they are not known */
  plugins: string[] | null;
  /** unknown names the fields that say nothing, because a file could not be read: "fenced", "specialists" with its counts, "role", "tier" and "plugins". */
  unknown?: string[];
  /** what could not be read; the rest holds */
  error?: string;
  code?: ErrorCode;
}

/** StatusSummary counts the accounts of a root. */
export interface StatusSummary {
  accounts: number;
  attention: number;
  unfenced: number;
  unguarded: number;
  failed: number;
  findings: Partial<Record<FindingKind, number>>;
  behind: number;
  held: number;
  suspended: number;
  /** the commonest, up to five */
  strays: StrayCount[];
  /** the commonest first */
  releases: ReleaseCount[];
  /** while one is open */
  rollout?: Rollout;
}

/** StrayCount is how many accounts have a stray of one name. */
export interface StrayCount {
  name: string;
  accounts: number;
}

/** Summary counts the accounts of a run by outcome. */
export interface Summary {
  accounts: number;
  changed: number;
  unchanged: number;
  skipped: number;
  failed: number;
  /** after an upgrade or a rollback, or while a rollout is open */
  rollout?: Rollout;
}

/** Switched is the result of Disable or Enable. */
export interface Switched {
  /** the directory's name */
  account: string;
  /** the specialist's name */
  slug: string;
  /** what the store says afterwards */
  disabled: boolean;
  /** routingReconciled is false if the routing lines could not be written, even when the specialist was switched. Any later reconcile tries again. */
  routingReconciled: boolean;
  /** why not, if the specialist was switched */
  routingError?: string;
  routingCode?: ErrorCode;
  run?: string;
  changes: Change[];
  findings: Finding[];
  diff?: string;
  error?: string;
  code?: ErrorCode;
}
