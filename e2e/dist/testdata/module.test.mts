// Runs in a project that has the package installed, beside accounts/ and platform/.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as sa from "sitedesk-account";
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

fs.writeFileSync("results.mts", 'import * as sa from "sitedesk-account";\n');

/**
 * Writes a real result into results.mts, as a literal of the type that its function declares.
 * Compiling that file then finds every key that is undeclared, missing or of another type.
 */
function shaped<T>(name: keyof typeof sa, result: T): T {
  fs.appendFileSync("results.mts", `(${JSON.stringify(result)}) satisfies Awaited<ReturnType<typeof sa.${name}>>;\n`);
  return result;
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
  const got = shaped("status", await status(freshAccount("5e6f7a8b-stale-line")));
  const specialists: Status["specialists"] = [
    { name: "bookkeeper", status: "ok" },
    { name: "copywriter", status: "disabled (operator)" },
    { name: "surveyor", status: "missing file" },
  ];
  const { findings, guardDetail } = got;
  const want: Partial<Status> = {
    account: "5e6f7a8b-stale-line", registered: 3, missing: 1, disabled: 1, specialists, withheld: [], fenced: false, guard: "not installed",
  };
  assert.deepEqual({ ...got, ...want }, got);
  assert.ok(findings.some((finding) => finding.kind === "guard-unregistered"));
  assert.match(guardDetail ?? "", /hooks install/);
});

test("status passes chrome on, and disable resetStore", async () => {
  const account = freshAccount("9c0d1e2f-broken-store");
  const unreadable = await failure(disable(account, "bookkeeper"));
  assert.match(unreadable.message, /agents-disabled\.json/);
  assert.equal(unreadable.code, "store-unreadable");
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
  shaped("disable", got);
});

test("an unknown name rejects with the command's own words", async () => {
  const error = await failure(disable(freshAccount(), "copywritter"));
  assert.match(error.message, /^sitedesk-account disable: .*copywriter/);
  assert.deepEqual([error.code, error.exitCode, error.timedOut], ["unknown-specialist", 1, false]);
  shaped("disable", error.result);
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
  assert.equal(error.code, "invalid-file");
  shaped("reconcileAll", report);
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
  const locked = await failure(enable(account, "copywriter", { lockTimeout: 20 }));
  assert.match(locked.message, /lock after 20ms/);
  assert.equal(locked.code, "locked");
  const late = await failure(disable(account, "copywriter", { lockTimeout: 60_000, timeout: 300 }));
  assert.deepEqual([late.code, late.timedOut, late.message], ["timeout", true, "sitedesk-account disable: stopped after 300 ms"]);
  assert.ok(fs.existsSync(`${account}/specialists/agents/copywriter.md`));
});

test("a result may be longer than a string can be", async () => {
  const account = { account: 'a"],{:\\', diff: "é" + "x".repeat(55_000), changes: [] };
  fs.writeFileSync("account.json", JSON.stringify(account));
  const binary = script(`printf '{"accounts":['; yes "$(cat account.json)," | head -n 9999; cat account.json; echo '],"run":"r"}'`);
  const report = await reconcileAll("x", { binary, timeout: 300_000 });
  assert.deepEqual([report.accounts.length, report.accounts[0], report.accounts[9999], report.run], [10_000, account, account, "r"]);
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
  // @ts-expect-error: without its account, the call would take that of the working directory
  await assert.rejects(sa.setSetting(undefined, "replies.tone", "warm"), TypeError);
  await assert.rejects(sa.disableAll("accounts", "copywriter", { only: [] }), TypeError);
  await assert.rejects(sa.disableAll("accounts", "copywriter", { where: { tier: [] } }), TypeError);
  await assert.rejects(status("x", { timeout: 0 }), RangeError);
});

const platform = "platform";
const who = { actor: "--ines", why: "ticket 7; $(x)\nsecond line" };

async function newRoot(...names: string[]): Promise<string> {
  const root = fs.mkdtempSync("root");
  for (const name of names) shaped("provision", await sa.provision(`${root}/${name}`, { platform, tier: name, ...who }));
  return root;
}

test("an account that is not there has its code in every call", async () => {
  const calls = [
    status, sa.reconcile, sa.agentsMd, sa.hold, sa.suspend, sa.resume, sa.quarantine,
    sa.history, sa.undo, sa.audit, sa.conflicts, sa.listSettings, sa.lintSettings,
    (account: string) => disable(account, "x"),
    (account: string) => sa.plugin("add", account, "x"),
    (account: string) => sa.resolve(account, "SCHEMA.md", "keep"),
    (account: string) => sa.guardCheck(account, "x"),
    (account: string) => sa.setSetting(account, "replies.tone", "x"),
    (account: string) => sa.applySettings(account, { text: "" }),
  ];
  const codes = await Promise.all(calls.map(async (call) => (await failure(call("nowhere"))).code));
  assert.deepEqual(calls.filter((_, i) => codes[i] !== "unknown-account").map(String), []);
});

test("a tier loses a specialist and gains a plugin, the trail says who and why, and undo takes it back", async () => {
  const root = await newRoot("pro", "trial");
  await sa.provision(`${root}/trial`, { platform, plugins: [] });
  const where = { tier: "trial", role: ["client", "house"] };
  const off = shaped("disableAll", await sa.disableAll(root, "copywriter", { where, ...who }));
  assert.deepEqual(off.accounts.map((a) => a.account), ["trial"]);
  shaped("plugin", await sa.plugin("add", root, "billing", { all: true, where }));
  assert.equal((await failure(sa.plugin("remove", `${root}/pro`, "biling"))).code, "unknown-plugin");

  const { accounts } = shaped("statusAll", await sa.statusAll(root, { only: ["t*"] }));
  assert.deepEqual(accounts.map((a) => [a.withheld, a.plugins]), [[["copywriter"], ["billing", "admin"]]]);
  const { events } = shaped("audit", await sa.audit(root, { all: true, kind: "change", since: new Date(0) }));
  assert.deepEqual(events.filter((e) => e.run === off.run).map(({ actor, why, subject }) => ({ actor, why, subject })), [{ ...who, subject: "copywriter" }]);
  const past = shaped("history", await sa.history(root, { all: true, run: off.run, diff: true }));
  assert.match(past.accounts[1].runs[0].diff ?? "", /copywriter/);

  assert.equal(shaped("undo", await sa.undo(root, { all: true, run: off.run })).undoes, off.run);
  assert.equal((await sa.enableAll(root, "copywriter")).summary.unchanged, 2);
  assert.equal((await failure(sa.undo(`${root}/pro`, { run: off.run }))).code, "unknown-run");
});

test("a profile is set, and a value stays one argument", async () => {
  const root = await newRoot("ada");
  const values = { company: "--all, = Ada & Co", city: "Köln" };
  shaped("setProfile", await sa.setProfile(`${root}/ada`, { ...who, tier: "pro", values }));
  await sa.setProfile(root, { all: true, where: { tier: "pro" }, unset: ["city"] });
  const saved = JSON.parse(fs.readFileSync(`${root}/ada/account.json`, "utf8"));
  assert.deepEqual([saved.tier, saved.values], ["pro", { company: values.company }]);
  await assert.rejects(sa.setProfile(`${root}/ada`, { values: { "a=b": "c" } }), TypeError);
});

test("a customer is suspended and resumed, and strays are cleared", async () => {
  const root = await newRoot("ada", "bob");
  shaped("suspend", await sa.suspend(`${root}/ada`, who));
  assert.equal((await status(`${root}/ada`)).suspended, true);
  const back = shaped("resume", await sa.resume(root, { all: true, where: { suspended: true } }));
  assert.deepEqual(back.accounts.map((a) => [a.account, a.outcome]), [["ada", "changed"]]);

  for (const name of ["--junk", "notes"]) fs.writeFileSync(`${root}/bob/${name}`, "");
  await assert.rejects(sa.quarantine(root, { all: true, names: [] }), TypeError);
  const moved = shaped("quarantine", await sa.quarantine(root, { all: true, where: { finding: "stray" }, names: ["--junk"] }));
  assert.ok(fs.existsSync(`${root}/bob/.quarantine/${moved.run}/--junk`));
  assert.deepEqual((await sa.statusAll(root)).summary.strays, [{ name: "notes", accounts: 1 }]);
});

test("a release is previewed, rolled out around a hold, has its conflict settled, and is rolled back", async () => {
  const root = await newRoot("ada", "bob");
  const [next, file] = [fs.mkdtempSync("next"), "specialists/agents/copywriter.md"];
  const replace = (name: string, by: string) => fs.writeFileSync(name, fs.readFileSync(name, "utf8").replace("Report back", by));
  fs.cpSync(platform, next, { recursive: true });
  replace(`${next}/templates/${file}`, "Answer");
  replace(`${root}/ada/${file}`, "Call");

  const preview = shaped("upgrade", await sa.upgrade(root, { platform: next, fold: true }));
  assert.match(JSON.stringify(preview.folded), /Answer/);
  assert.equal((await failure(sa.upgrade(root, { platform: next, expect: "0123456789ab" }))).code, "unexpected-release");
  shaped("hold", await sa.hold(`${root}/bob`, who));
  const stopped = await failure(sa.upgrade(root, { platform: next, expect: preview.summary.rollout?.release, batch: "1", verify: "false" }));
  assert.equal(stopped.code, "rollout-stopped");
  shaped("upgrade", stopped.result);
  assert.equal((await status(`${root}/bob`)).releaseState, "held");
  await sa.unhold(`${root}/bob`);
  await sa.upgrade(root, { platform: next, maxFailures: 0 });

  const open = shaped("conflicts", await sa.conflicts(root, { all: true }));
  assert.deepEqual(open.conflicts.map((c) => [c.path, c.places[0].account]), [[file, "ada"]]);
  shaped("resolve", await sa.resolve(`${root}/ada`, file, "take", who));
  assert.match(fs.readFileSync(`${root}/ada/${file}`, "utf8"), /Answer/);
  assert.equal(shaped("rollback", await sa.rollback(root, who)).summary.changed, 2);
  assert.match(fs.readFileSync(`${root}/bob/${file}`, "utf8"), /Report back/);
});

test("a list creates accounts and sets profiles, and a failed check is rolled back", async () => {
  const root = await newRoot("ada", "bob");
  const list: sa.Customer[] = [{ account: "ada", tier: "gold" }, { account: "007", plugins: [], phone: 5550100 }];
  const { created, unlisted, unusedColumns } = shaped("provisionList", await sa.provisionList(root, list, who)).summary;
  assert.deepEqual({ created, unlisted, unusedColumns }, { created: 1, unlisted: ["bob"], unusedColumns: ["phone"] });
  assert.equal((await status(`${root}/ada`)).tier, "gold");
  assert.match((await failure(sa.provisionList(root, [{ account: "a" }, { account: "../b" }]))).message, /row 2/);

  const next = fs.mkdtempSync("next");
  fs.cpSync(platform, next, { recursive: true });
  fs.appendFileSync(`${next}/templates/specialists/agents/copywriter.md`, "Untried.\n");
  const stopped = await failure(sa.upgrade(root, { platform: next, verify: "sleep 60", verifyTimeout: 100, rollbackOnFailure: true }));
  assert.equal(shaped("upgrade", stopped.result as sa.UpgradeReport).rollback?.summary.changed, 3);
});

test("guardCheck answers, and a block reaches the summary", async () => {
  const account = `${await newRoot("ada")}/ada`;
  const { paths } = shaped("guardCheck", await sa.guardCheck(account, ["output/x.txt", "-x"]));
  assert.deepEqual(paths.map((path) => [path.allowed, path.reason]), [[true, undefined], [false, "top-level"]]);
  assert.equal((await failure(sa.guardCheck(account, []))).code, "usage");
  spawnSync(binaryPath(), ["guard", "--account", account], { input: '{"tool_name":"Write","tool_input":{"file_path":"x"}}' });
  assert.equal(shaped("audit", await sa.audit(account, { reason: "top-level" })).events.length, 1);
  assert.equal(shaped("auditSummary", await sa.auditSummary(account)).counts[0].path, "x");
});

test("settings are set, refused, withdrawn and saved", async () => {
  const root = fs.mkdtempSync("root");
  const [account, consentKey] = [`${root}/ada`, "memory.personal_details"];
  await sa.provision(account);
  for (const [key, value] of [["replies.tone", ""], ["replies.tone", "--json"], ["replies.brief", true]] as const) {
    assert.equal(shaped("setSetting", await sa.setSetting(account, key, value, who)).outcome, "changed");
    assert.equal(shaped("getSetting", await sa.getSetting(account, key)).value, value);
  }
  assert.equal(shaped("unsetSetting", await sa.unsetSetting(account, "replies.tone")).value, "plain");
  for (const [key, code] of [["spend.daily_cap", "guarded"], [consentKey, "needs-consent"], ["replies.date_format.x", "invalid-value"]]) {
    const error = await failure(sa.setSetting(account, key, true));
    assert.equal(error.code, code);
    shaped("setSetting", error.result);
  }
  await sa.setSetting(account, consentKey, true, { consent: "yes" });
  await sa.setSetting(account, consentKey, false, { consent: "no" });
  const { settings } = shaped("listSettings", await sa.listSettings(account));
  assert.deepEqual(settings.filter((s) => s.consent).map((s) => [s.value, s.consent?.answer]), [[false, "no"]]);

  const edit = { text: "spend: {daily_cap: 5}\n" };
  const refused = await failure(sa.applySettings(account, edit));
  const { guarded } = shaped("applySettings", refused.result as sa.SettingsApplied);
  assert.deepEqual([refused.code, guarded], ["guarded", ["spend.daily_cap"]]);
  shaped("applySettings", await sa.applySettings(account, edit, { confirm: guarded, ...who }));
  const all = shaped("getSettingAll", await sa.getSettingAll(root, "spend.daily_cap"));
  assert.deepEqual(all.accounts.map((a) => [a.value, a.isDefault]), [[5, false]]);
  assert.deepEqual(shaped("lintSettings", await sa.lintSettings(account)).defects, []);
});

test("spawn starts a command in an account, whatever its words hold", async () => {
  const account = `${fs.mkdtempSync("it's a $root ")}/ada`;
  await sa.provision(account);
  const child = sa.spawn(account, "sh", ["-c", 'cat; echo " $0 $HOME"; exit 7', "--json"], { cwd: "/" });
  child.stdin.end("in");
  let output = "";
  child.stdout.on("data", (data) => (output += data));
  assert.deepEqual(await once(child, "close"), [7, null]);
  assert.equal(output, `in --json ${fs.realpathSync(account)}/.home/harness\n`);
  assert.throws(() => sa.spawn("", "sh"), TypeError);
});
