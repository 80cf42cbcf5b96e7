// Runs in a project that has the package installed, beside accounts/ and platform/.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { SitedeskError, agentsMd, binaryPath, checkSettings, disable, enable, reconcile, reconcileAll, status } from "sitedesk-account";
import type { Report, Status, Switched } from "sitedesk-account";

const older = "1a2b3c4d-no-fence";
const lines = "agents/admin/AGENTS.md";

function freshRoot(): string {
  const root = fs.mkdtempSync("it's a $root ");
  fs.cpSync("accounts", root, { recursive: true });
  return root;
}

const freshAccount = (name = older) => `${freshRoot()}/${name}`;

function script(body: string): string {
  const name = `./${fs.mkdtempSync("script")}/program`;
  fs.writeFileSync(name, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return name;
}

async function failure(call: Promise<unknown>): Promise<SitedeskError> {
  const error = await call.then(() => "it resolved", (thrown: unknown) => thrown);
  assert.ok(error instanceof SitedeskError, String(error));
  return error;
}

/** The compiler holds `keys` to the type, and this holds the real value to `keys`. */
function onlyDeclared<T extends object>(value: T, keys: Record<keyof NoInfer<T>, 1>): void {
  assert.deepEqual(Object.keys(value).filter((key) => !(key in keys)), []);
}

test("require gives the same module as import", () => {
  assert.equal(createRequire(import.meta.url)("sitedesk-account").disable, disable);
});

test("disable and enable, as status sees them", async () => {
  const account = freshAccount();
  const log: string[] = [];
  const off = { account: older, slug: "copywriter", disabled: true, routingReconciled: true };
  const gist = ({ account, slug, disabled, routingReconciled }: Switched) => ({ account, slug, disabled, routingReconciled });
  assert.deepEqual(gist(await disable(account, "copywriter", { log: (line) => log.push(line) })), off);
  assert.ok(log.includes("  [agents-md] op=specialist-lines account=1a2b3c4d kept=2 withheld=copywriter"), log.join("\n"));
  assert.deepEqual((await status(account)).withheld, ["copywriter"]);

  await enable(account, "copywriter", { dryRun: true });
  assert.deepEqual((await status(account)).withheld, ["copywriter"]);
  assert.deepEqual(gist(await enable(account, "copywriter", { platform: "platform" })), { ...off, disabled: false });
  assert.deepEqual((await status(account)).withheld, []);
});

test("status has the declared shape", async () => {
  const got = await status(freshAccount("5e6f7a8b-stale-line"));
  const specialists: Status["specialists"] = [
    { name: "bookkeeper", status: "ok" },
    { name: "copywriter", status: "disabled (operator)" },
    { name: "surveyor", status: "missing file" },
  ];
  const { findings, guardDetail, ...rest } = got;
  const want: typeof rest = {
    account: "5e6f7a8b-stale-line", registered: 3, missing: 1, disabled: 1, specialists, withheld: [], fenced: false, guard: "not installed",
  };
  assert.deepEqual(rest, want);
  assert.deepEqual(findings.map((finding) => finding.kind), ["guard-unregistered"]);
  assert.match(guardDetail ?? "", /hooks install/);
});

test("status passes chrome on, and disable resetStore", async () => {
  const account = freshAccount("9c0d1e2f-broken-store");
  assert.match((await failure(disable(account, "bookkeeper"))).message, /agents-disabled\.json/);
  await disable(account, "bookkeeper", { resetStore: true });
  const { specialists } = await status(account, { chrome: "down" });
  assert.deepEqual(specialists, [{ name: "personal-assistant", status: "degraded — chrome not running" }] satisfies Status["specialists"]);
});

test("a name or path that starts with a dash is no flag", async () => {
  fs.cpSync(`accounts/${older}`, "--all", { recursive: true });
  fs.writeFileSync("--all/specialists/agents/--dry-run.md", "---\ndescription: Rehearses.\n---\n");
  assert.equal((await disable("--all", "--dry-run")).slug, "--dry-run");
  assert.deepEqual((await status("--all")).withheld, ["--dry-run"]);
  assert.equal((await failure(disable("--all", "--help"))).exitCode, 1);
});

test("routing lines that fail are a partial result", async () => {
  const account = freshAccount();
  fs.rmSync(`${account}/${lines}`);
  fs.mkdirSync(`${account}/${lines}`);
  const got = await disable(account, "copywriter");
  assert.equal(got.routingReconciled, false);
  assert.match(got.routingError ?? "", /AGENTS\.md/);
  onlyDeclared(got, { account: 1, slug: 1, disabled: 1, routingReconciled: 1, routingError: 1, run: 1, changes: 1, findings: 1, error: 1 });
});

test("an unknown name rejects with the command's own words", async () => {
  const error = await failure(disable(freshAccount(), "copywritter"));
  assert.match(error.message, /^sitedesk-account disable: .*copywriter/);
  assert.deepEqual([error.exitCode, error.timedOut], [1, false]);
});

test("agentsMd touches only the routing lines", async () => {
  const { accounts } = await agentsMd(freshAccount());
  assert.deepEqual(accounts[0].changes.map((change) => change.path), [lines]);
});

test("reconcile previews, applies, then finds nothing to do", async () => {
  const account = freshAccount();
  const preview = await reconcile(account, { platform: "platform", diff: true });
  assert.match(preview.accounts[0].diff ?? "", /^\+```agent-denied-top-level$/m);
  assert.equal((await reconcile([account, freshAccount()], { platform: "platform" })).summary.changed, 2);
  assert.equal((await reconcile(account, { platform: "platform" })).summary.unchanged, 1);
});

test("a failed account rejects with the whole report, of the declared shape", async () => {
  const root = freshRoot();
  fs.writeFileSync(`${root}/${older}/account.json`, "{");
  const error = await failure(reconcileAll(root, { platform: "platform", exclude: ["5e6f*", "-x"] }));
  assert.match(error.message, /account\.json/);
  const report = error.result as Report;
  assert.deepEqual(report.summary, { accounts: 2, changed: 1, unchanged: 0, skipped: 0, failed: 1 } satisfies Report["summary"]);
  onlyDeclared(report, { run: 1, accounts: 1, summary: 1, error: 1 });
  for (const account of report.accounts) {
    onlyDeclared(account, { account: 1, outcome: 1, changes: 1, findings: 1, error: 1, note: 1, diff: 1, routing: 1, fenced: 1, guarded: 1 });
    onlyDeclared(account.routing!, { specialists: 1, appended: 1, existing: 1, kept: 1, withheld: 1, storeUnreadable: 1 });
    for (const change of account.changes) onlyDeclared(change, { path: 1, op: 1, from: 1, why: 1 });
    for (const finding of account.findings) onlyDeclared(finding, { kind: 1, path: 1, line: 1, message: 1 });
  }
});

test("the settings gate names guarded changes, and rejects what it cannot read", async () => {
  const contract = "| `tone` | A | `plain` | a taste |\n| `spend.cap` | C | `0` | money |\n";
  const account = freshAccount();
  fs.mkdirSync(`${account}/.claude`);
  fs.writeFileSync(`${account}/.claude/settings-classes.md`, contract);
  fs.writeFileSync("contract.md", contract);
  fs.writeFileSync("old.yml", "tone: plain\n");
  fs.writeFileSync("tone.yml", "tone: warm\n");
  fs.writeFileSync("-", "tone: warm\nspend: {cap: 9}\n");
  fs.writeFileSync("broken.yml", "tone: [");
  assert.deepEqual(await checkSettings("old.yml", "tone.yml", { account }), { guarded: [] });
  assert.deepEqual(await checkSettings("old.yml", "-", { contract: "contract.md" }), { guarded: ["spend.cap"] });
  assert.deepEqual(await checkSettings(`${account}/.claude/agent-settings.yml`, { text: "spend:\n  cap: 1\n" }), { guarded: ["spend.cap"] });
  assert.equal((await failure(checkSettings("old.yml", { text: "#".repeat(32 << 20) }, { account }))).exitCode, 1);
  assert.match((await failure(checkSettings("old.yml", "broken.yml", { account }))).message, /broken\.yml/);
});

test("a held lock ends in the lock's own error, or in the timeout", { skip: process.platform !== "linux" }, async (t) => {
  const account = freshAccount();
  const holder = spawn("flock", [account, "sh", "-c", "echo held; cat"]);
  t.after(() => holder.stdin.end());
  await once(holder.stdout, "data");
  assert.match((await failure(disable(account, "copywriter", { lockTimeout: 20 }))).message, /lock after 20ms/);
  const late = await failure(disable(account, "copywriter", { lockTimeout: 60_000, timeout: 300 }));
  assert.deepEqual([late.timedOut, late.message], [true, "sitedesk-account disable: stopped after 300 ms"]);
  assert.ok(fs.existsSync(`${account}/specialists/agents/copywriter.md`));
});

test("a program that ignores SIGTERM is killed", async () => {
  const error = await failure(status("x", { binary: script("trap '' TERM; exec sleep 60"), timeout: 500 }));
  assert.deepEqual([error.timedOut, error.exitCode], [true, null]);
  assert.equal((error.cause as { signal: string }).signal, "SIGKILL");
});

test("a program that is missing or prints no JSON rejects", async () => {
  assert.match((await failure(status("x", { binary: "./nowhere" }))).message, /ENOENT/);
  assert.match((await failure(status("x", { binary: script("echo hello") }))).message, /no JSON/);
  assert.ok(fs.existsSync(binaryPath()));
});

test("wrong arguments reject before anything runs", async () => {
  // @ts-expect-error: a name is a string
  await assert.rejects(disable("x", undefined), TypeError);
  // @ts-expect-error: an absent text must not pass as an empty file
  await assert.rejects(checkSettings("x", {}), TypeError);
  await assert.rejects(status(""), TypeError);
  await assert.rejects(status("x", { timeout: 0 }), RangeError);
});
