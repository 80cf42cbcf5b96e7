package shell

// optionSyntax is as much of a program's options as it takes to find its operands.
type optionSyntax struct {
	// short holds the letters that take a value; one followed by "?" takes only an
	// attached value. After a leading "+", the first operand ends the options.
	short string
	// valued holds the long options that take a value, with spaces between.
	valued string
	// switches holds those that take none, if a handler asks for them or their
	// name starts a valued one's. Both lists serve to complete an abbreviation.
	switches string
}

// syntaxOf is a switch because a map would be built at every start of the guard.
// A test compares it with each program's own help.
func syntaxOf(program string) optionSyntax {
	switch program {
	case "rm", "trash", "trash-put":
		return optionSyntax{"", "", "recursive"}
	case "touch":
		return optionSyntax{"drt", "date reference time", "no-create"}
	case "truncate":
		return optionSyntax{"rs", "reference size", "no-create"}
	case "mkdir":
		return optionSyntax{"m", "mode", "parents"}
	case "shred":
		return optionSyntax{"ns", "iterations random-source size", ""}
	case "cp":
		return optionSyntax{
			"St",
			"no-preserve sparse suffix target-directory",
			"archive no-target-directory parents recursive remove-destination",
		}
	case "mv", "ln":
		return optionSyntax{"St", "suffix target-directory", "no-dereference no-target-directory"}
	case "install":
		return optionSyntax{
			"Sgmot",
			"group mode owner strip-program suffix target-directory",
			"directory no-target-directory strip",
		}
	case "chmod", "chown", "chgrp":
		return optionSyntax{"", "from reference", "no-dereference recursive"}
	case "setfacl":
		return optionSyntax{"MXmx", "modify modify-file remove remove-file restore set set-file", "recursive test"}
	case "sed", "gsed":
		return optionSyntax{"efli?", "expression file line-length", "follow-symlinks in-place"}
	case "perl":
		return optionSyntax{"+eEIi?M?m?F?C?x?d?D?V?", "", ""}
	case "ruby":
		return optionSyntax{"+eIrCEi?F?x?", "", ""}
	case "awk", "gawk":
		return optionSyntax{"+EFefilv", "assign exec field-separator file include load source", ""}
	case "yq":
		return optionSyntax{
			"Iopw",
			"expression from-file indent input-format output-format width",
			"in-place inplace toml-output xml-output yaml-output yaml-roundtrip",
		}
	case "sort":
		return optionSyntax{
			"STkot",
			"batch-size buffer-size compress-program field-separator files0-from key output parallel random-source sort temporary-directory",
			"",
		}
	case "shuf":
		return optionSyntax{"ino", "head-count input-range output random-source", ""}
	case "iconv", "pandoc":
		return optionSyntax{"fot", "from-code output to-code", ""}
	case "gpg":
		return optionSyntax{"oru", "output", ""}
	case "uniq":
		return optionSyntax{"fsw", "check-chars skip-chars skip-fields", ""}
	case "prettier":
		return optionSyntax{"", "config ignore-path stdin-filepath", ""}
	case "eslint", "markdownlint", "markdownlint-cli2":
		return optionSyntax{"cip", "config ignore ignore-path ignore-pattern", ""}
	case "sd":
		return optionSyntax{"fn", "flags max-replacements", "preview"}
	case "zip":
		return optionSyntax{"Pbnt", "password", ""}
	case "xargs":
		return optionSyntax{"+EILPadnse?i?l?", "arg-file delimiter max-args max-chars max-procs process-slot-var", "replace"}
	case "gzip", "gunzip", "bzip2", "xz":
		return optionSyntax{"ST", "suffix threads", "decompress keep list stdout test to-stdout"}
	case "patch":
		return optionSyntax{
			"BDFVYdgioprz",
			"basename-prefix directory fuzz get ifdef input output prefix quoting-style read-only reject-file reject-format strip suffix version-control",
			"dry-run version",
		}
	case "tar":
		return optionSyntax{
			"CFHIKLNTVXbfg",
			"add-file after-date blocking-factor checkpoint-action directory exclude exclude-from exclude-ignore exclude-ignore-recursive exclude-tag " +
				"exclude-tag-all exclude-tag-under file files-from format group group-map hole-detection index-file info-script label level listed-incremental " +
				"mode mtime new-volume-script newer newer-mtime no-quote-chars owner owner-map pax-option quote-chars quoting-style record-size rmt-command " +
				"rsh-command sort sparse-version starting-file strip-components suffix tape-length to-command transform use-compress-program volno-file " +
				"warning xattrs-exclude xattrs-include xform",
			"append checkpoint create extract get list remove-files sparse to-stdout update xattrs",
		}
	case "unzip":
		return optionSyntax{"dP", "", ""}
	case "scp":
		return optionSyntax{"DFJPSXcilo", "", ""}
	case "rsync":
		return optionSyntax{
			"@BMTef",
			"address backup-dir block-size bwlimit checksum-choice checksum-seed chmod chown compare-dest compress-choice compress-level compress-threads " +
				"confine-root contimeout copy-as copy-dest debug early-input exclude exclude-from files-from filter groupmap iconv include include-from info " +
				"link-dest log-file log-file-format max-alloc max-delete max-size min-size modify-window only-write-batch out-format outbuf partial-dir " +
				"password-file port protocol read-batch remote-option rsh rsync-path skip-compress sockopts stderr stop-after stop-at suffix temp-dir " +
				"timeout usermap write-batch",
			"backup checksum compress group partial",
		}
	case "curl":
		return optionSyntax{
			"ACDEFHKPQTUXYbcdemortuwxyz",
			"alt-svc cookie cookie-jar data data-binary data-raw data-urlencode dump-header etag-save form header hsts libcurl output output-dir proxy " +
				"referer stderr trace trace-ascii url user user-agent write-out",
			"head remote-header-name remote-name remote-name-all",
		}
	case "wget":
		return optionSyntax{
			"ABDIOPQRTUXaeilnotw",
			"append-output base body-data directory-prefix header output-document output-file post-data referer rejected-log reject save-cookies user user-agent",
			"continue force-directories mirror no-directories page-requisites recursive spider timestamping",
		}
	case "git":
		return optionSyntax{"+Cc", "config-env git-dir namespace work-tree", ""}
	case "git clean":
		return optionSyntax{"e", "exclude", "dry-run"}
	case "git rm", "git mv":
		return optionSyntax{"", "pathspec-from-file", "cached dry-run"}
	case "git restore":
		return optionSyntax{"s", "conflict pathspec-from-file source", "staged worktree"}
	case "git checkout":
		return optionSyntax{"Bb", "conflict orphan pathspec-from-file", ""}
	case "git stash":
		return optionSyntax{"m", "message pathspec-from-file", "all"}
	case "git apply":
		return optionSyntax{
			"Cp",
			"build-fake-ancestor directory exclude include whitespace",
			"apply cached check numstat stat summary",
		}
	case "git clone":
		return optionSyntax{
			"bcjou",
			"branch bundle-uri config depth filter jobs origin reference reference-if-able separate-git-dir server-option shallow-exclude shallow-since template upload-pack",
			"",
		}
	case "git archive":
		return optionSyntax{"o", "output", ""}
	case "env":
		return optionSyntax{"+uCS", "chdir split-string unset", ""}
	case "sudo", "doas":
		return optionSyntax{
			"+ugpCDRTUrt",
			"chdir chroot close-from command-timeout group other-user prompt role type user",
			"list login",
		}
	case "timeout":
		return optionSyntax{"+sk", "kill-after signal", ""}
	case "nice":
		return optionSyntax{"+n", "adjustment", ""}
	case "ionice":
		return optionSyntax{"+Pcnpu", "class classdata pgid pid uid", ""}
	case "stdbuf":
		return optionSyntax{"+ioe", "error input output", ""}
	case "time":
		return optionSyntax{"+fo", "format output", ""}
	case "flock":
		return optionSyntax{"+Ew", "conflict-exit-code timeout", ""}
	case "exec":
		return optionSyntax{"+a", "", ""}
	case "npx", "bunx":
		return optionSyntax{"+p", "package", ""}
	case "run": // this tool's own, and "sandbox run"
		return optionSyntax{"+", "account", ""}
	case "sh", "bash", "dash", "zsh", "ksh":
		return optionSyntax{"+oO", "init-file rcfile", ""}
	case "command", "builtin", "nohup", "setsid", "busybox":
		return optionSyntax{"+", "", ""}
	case "set":
		return optionSyntax{"o", "", ""}
	}
	return optionSyntax{}
}
