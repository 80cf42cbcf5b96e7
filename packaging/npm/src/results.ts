// The documents that a command prints an account at a time. Go has a type for each of their parts, in generated.ts.
import type {
  AccountHistory, AccountResult, AccountSetting, Failure, FoldedChange, HistorySummary, SettingSummary, Status, StatusSummary, Summary,
} from "./generated";

/** `error` and `code` are only in the `result` of an error. */
interface Accounts<Account, Totals> extends Partial<Failure> {
  accounts: Account[];
  summary: Totals;
}

export interface Report extends Accounts<AccountResult, Summary> {
  /** The id that `history` and `undo` know the run by. */
  run: string;
  /** With `fold`, each distinct change once. */
  folded?: FoldedChange[];
}

export interface UpgradeReport extends Report {
  /** With `rollbackOnFailure`, the rollback that followed a stop. */
  rollback?: Report;
}

export interface UndoReport extends Report {
  /** The run that was taken back. */
  undoes: string;
  /** The accounts in which it was not. */
  notUndone: string[];
}

export type RootStatus = Accounts<Status, StatusSummary>;
export type RootSetting = Accounts<AccountSetting, SettingSummary>;
export type History = Accounts<AccountHistory, HistorySummary>;
