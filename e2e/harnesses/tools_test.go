//go:build harnesses && linux

package harnesses

import (
	"os"
	"testing"
)

// These cover each harness's other ways to write, and to spell a path.

func TestClaudeTools(t *testing.T) {
	s := newScene(t, claude)
	s.install(s.account)
	const notebook = `{"cells": [{"id": "a", "cell_type": "markdown", "metadata": {}, "source": "old"}], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}`
	var steps []step
	for _, folder := range []string{"secrets", "output"} {
		text, book := s.in(folder+"/a.txt"), s.in(folder+"/a.ipynb")
		s.put(text, "old\n")
		s.put(book, notebook)
		edit := allowed(use("Edit", object{"file_path": text, "old_string": "old", "new_string": "new"}), text)
		editCell := allowed(use("NotebookEdit", object{"notebook_path": book, "cell_id": "a", "new_source": "new"}), book)
		if folder == "secrets" {
			edit, editCell = blocked(edit.call, text, machinery), blocked(editCell.call, book, machinery)
		}
		steps = append(steps, step{call: use("Read", object{"file_path": text})}, edit, step{call: use("Read", object{"file_path": book})}, editCell)
	}
	must(t, os.Symlink(s.account, s.home+"/account"))
	s.run(s.account, append(steps,
		blocked(s.write("~/account/secrets/x.env"), s.in("secrets/x.env"), machinery),
		// The shell stays where a cd left it.
		step{call: s.shell("cd output")},
		blocked(s.shell("echo x >> ../SCHEMA.md"), s.in("SCHEMA.md"), machinery),
		allowed(s.shell("echo x >> SCHEMA.md"), s.in("output/SCHEMA.md")),
	))
}

// patchSteps are for a harness whose patch tool takes its text as apply gives it.
func (s *scene) patchSteps(apply func(string) call) []step {
	const change = "@@\n-old\n+new\n"
	return []step{
		blocked(apply(patch(addFile("output/a.txt")+addFile("secrets/a.env"))), s.in("output/a.txt"), machinery),
		blocked(apply(patch("*** Update File: secrets/old.env\n"+change)), s.in("secrets/old.env"), machinery),
		blocked(apply(patch("*** Delete File: account.json\n")), s.in("account.json"), machinery),
		blocked(apply(patch("*** Update File: output/old.txt\n*** Move to: secrets/moved\n"+change)), s.in("secrets/moved"), machinery),
		allowed(apply(patch("*** Update File: output/old.txt\n*** Move to: output/moved\n"+change)), s.in("output/moved")),
	}
}

// workdirSteps are for a shell tool that can start somewhere else.
func (s *scene) workdirSteps(in func(dir, command string) call) []step {
	s.put(s.in("../other/SCHEMA.md"), "")
	return []step{
		allowed(in("output", "echo x >> SCHEMA.md"), s.in("output/SCHEMA.md")),
		blocked(in(s.in("output"), "echo x >> ../SCHEMA.md"), s.in("SCHEMA.md"), machinery),
		blocked(in("../other", "touch x"), s.in("../other/x"), "other-account"),
	}
}

func TestCodexTools(t *testing.T) {
	s := newScene(t, codex)
	s.install(s.account)
	steps := s.patchSteps(func(text string) call { return use("apply_patch", text) })
	steps = append(steps, s.workdirSteps(func(dir, command string) call { return use("exec_command", object{"cmd": command, "workdir": dir}) })...)
	s.run(s.account, append(steps,
		blocked(s.shell("apply_patch <<'EOF'\n"+patch(addFile("secrets/b.env"))+"EOF"), s.in("secrets/b.env"), machinery),
		allowed(s.shell("cd output && apply_patch <<'EOF'\n"+patch(addFile("b.txt"))+"EOF"), s.in("output/b.txt")),
	))
}

func TestCodexSkipsHooksUntilTrusted(t *testing.T) {
	s := newScene(t, codex)
	s.hooks("install", s.account)
	s.status(s.account, "awaiting trust")
	s.run(s.account, []step{allowed(s.write("secrets/x.env"), s.in("secrets/x.env"))})
}

func TestOpenCodeTools(t *testing.T) {
	s := newScene(t, openCode)
	s.install(s.account)
	edit := func(name string) call {
		return use("edit", object{"filePath": name, "oldString": "old", "newString": "new"})
	}
	s.run(s.account, append(
		s.workdirSteps(func(dir, command string) call {
			return use("bash", object{"command": command, "workdir": dir, "description": "scripted"})
		}),
		blocked(edit("secrets/old.env"), s.in("secrets/old.env"), machinery),
		allowed(edit("output/old.txt"), s.in("output/old.txt")),
	))
}

func TestOpenCodePatches(t *testing.T) {
	s := newScene(t, openCodeWith("gpt-5"))
	s.install(s.account)
	s.run(s.account, s.patchSteps(func(text string) call { return use("apply_patch", object{"patchText": text}) }))
}

func TestPiTools(t *testing.T) {
	s := newScene(t, pi)
	s.install(s.account)
	edit := func(name string) call {
		return use("edit", object{"path": name, "edits": []object{{"oldText": "old", "newText": "new"}}})
	}
	must(t, os.Symlink(s.account, s.home+"/account"))
	s.run(s.account, []step{
		blocked(edit("secrets/old.env"), s.in("secrets/old.env"), machinery),
		allowed(edit("output/old.txt"), s.in("output/old.txt")),
		blocked(s.write("@output/a.txt"), s.in("@output/a.txt"), "top-level"),
		blocked(s.write("@/../account.json"), s.in("account.json"), machinery),
		allowed(s.write("output/@a.txt"), s.in("output/@a.txt")),
		blocked(s.write("~/account/secrets/b.env"), s.in("secrets/b.env"), machinery),
		blocked(s.write("file://"+s.home+"/account/secrets/c.env"), s.in("secrets/c.env"), machinery),
	})
}
