package harness

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// claudeSettings is what Claude Code 2.1.358 demands of a user's, a project's or
// a local settings file. It lets a wrong value pass for keys that are not listed.
// It is built on first use, since a guard call must not pay for it.
var claudeSettings = sync.OnceValue(func() shape {
	str, boolean := is("a string", isString), is("true or false", jsonedit.Value.IsBool)
	strs, aNumber := listOf(str), number("a number", func(float64) bool { return true })
	word := is("a string", func(v jsonedit.Value) bool { return v.Str != "" })
	timeOfDay := regexp.MustCompile(`^([01]?\d|2[0-3]):[0-5]\d$`)
	serverName := regexp.MustCompile(`^[\w-]+$`)
	command := keys{"type!": oneOf("command"), "command!": str}

	values := object(keys{
		`$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh awsCredentialExport
		claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model modelCatalogPublicKey
		modelCatalogUrl otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper
		proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeFormat timeZone`: str,

		`agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowNestedModelAccessUnderForceLogin
		alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled autoScrollEnabled awaySummaryEnabled
		bashEditDiffEnabled clawdFileProgressEnabled disableAllHooks disableReplyCheck doneMeansMerged emojiCompletionEnabled
		fastMode forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled
		keepAwakeWhileWorking precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled respectGitignore
		respondToBashCommands sessionTitleUpdatesEnabled showClearContextOnPlanAccept showMessageTimestamps
		showThinkingSummaries showTurnDuration spinnerTipsEnabled switchModelsOnFlag syntaxHighlightingDisabled
		terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled totalTokensReminderAfterUserTurn verbose
		voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings`: boolean,

		`allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly autoContinueAtUsageLimit
		autoUploadSessions channelsEnabled disableAgentView disableArtifact disableBundledSkills disableClaudeAiConnectors
		disableCommandPluginSources disableLocalMcpServers disableRemoteControl disableSideloadFlags
		disableSkillShellExecution disableWindowsBashCommandSplit disableWorkflows enableAllProjectMcpServers enableArtifact
		enableWorkflows enforceAvailableModels fastModePerSessionOptIn fileCheckpointingEnabled isolatePeerMachines
		remoteControlAtStartup responseComparisonEnabled skipAutoPermissionPrompt skipDangerousModePermissionPrompt
		skipWebFetchPreflight skipWorkflowUsageWarning syncClaudeAiPlugins syncClaudeAiSkills useAutoModeDuringPlan`: orNull(boolean),

		`allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel
		httpHookAllowedEnvVars pluginSuggestionMarketplaces`: strs,

		"cleanupPeriodDays skillListingMaxDescChars totalTokensReminderBudget": wholeFrom(1),

		"desktopSessionCleanupPeriodDays": wholeFrom(0),
		"feedbackSurveyRate":              number("a number from 0 to 1", func(n float64) bool { return n >= 0 && n <= 1 }),
		"skillListingBudgetFraction":      number("a number above 0 and up to 1", func(n float64) bool { return n > 0 && n <= 1 }),

		"autoUpdatesChannel":          oneOf("latest", "stable", "rc"),
		"daemonColdStart":             oneOf("transient", "ask"),
		"defaultShell":                oneOf("bash", "powershell"),
		"defaultView":                 oneOf("chat", "transcript"),
		"disableAutoMode":             orNull(oneOf("disable")),
		"disableDeepLinkRegistration": orNull(either(boolean, oneOf("disable"))),
		"feedbackDrafts":              orNull(oneOf("notify", "quiet", "off")),
		"managedSourcesBehavior":      oneOf("first-wins", "merge"),
		"parentSettingsBehavior":      oneOf("first-wins", "merge"),
		"totalTokensReminder":         oneOf("off", "infinite", "fixed", "countdown", "padded-countdown"),
		"tui":                         oneOf("default", "fullscreen"),
		"workflowSizeGuideline":       oneOf("unrestricted", "small", "medium", "large"),

		"enabledMcpjsonServers disabledMcpjsonServers": either(
			is("a name", func(v jsonedit.Value) bool { return serverName.MatchString(v.Str) }),
			strs,
		),

		"strictKnownMarketplaces allowedMarketplaces blockedMarketplaces": orNull(listOf(object(keys{"source!": str}))),

		"allowedChannelPlugins": listOf(object(keys{"marketplace! plugin!": str})),
		"attribution":           either(boolean, object(keys{"commit pr": str, "sessionUrl": boolean})),
		"autoMode":              object(keys{"allow soft_deny hard_deny environment": strs, "classifyAllShell": boolean}),
		"breakReminder": object(
			keys{"enabled": boolean, "intervalMinutes breakThresholdMinutes": wholeFrom(1), "message": str},
		),
		"enabledPlugins":    mapOf(either(strs, boolean)),
		"env":               mapOf(anything),
		"fileSuggestion":    object(command),
		"forceLoginOrgUUID": either(strs, str),
		"modelOverrides":    mapOf(str),
		"pluginConfigs": mapOf(
			object(
				keys{
					"mcpServers": mapOf(mapOf(either(aNumber, boolean, strs, str))),
					"options":    mapOf(either(aNumber, boolean, strs, str)),
				},
			),
		),
		"quietHours": object(
			keys{
				"enabled":   boolean,
				"start end": is("a time such as 22:00", func(v jsonedit.Value) bool { return timeOfDay.MatchString(v.Str) }),
			},
		),
		"remote":         object(keys{"defaultEnvironmentId": str}),
		"remoteTools":    object(keys{"allowUnattendedServing allowWithoutSandbox": boolean, "chatTools": strs}),
		"skillOverrides": mapOf(oneOf("on", "name-only", "user-invocable-only", "off")),
		"spinnerVerbs":   object(keys{"mode!": oneOf("append", "replace"), "verbs!": strs}),
		"sshConfigs":     listOf(object(keys{"id! name! sshHost! sshIdentityFile startDirectory": str, "sshPort": aNumber})),
		"statusLine": object(
			keys{"type!": oneOf("command"), "command!": str, "padding": aNumber, "hideVimModeIndicator": boolean},
		),
		"voice":    object(keys{"enabled autoSubmit": boolean, "mode": oneOf("hold", "tap")}),
		"worktree": object(keys{"symlinkDirectories sparsePaths": strs, "baseRef": oneOf("fresh", "head")}),

		"permissions": object(keys{
			"allow deny ask":        listOf(anything), // a wrong rule is only skipped
			"additionalDirectories": strs,
			"defaultMode":           oneOf("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"),

			"disableBypassPermissionsMode disableAutoMode": oneOf("disable"),
			`blockReadsOutsideWorkingDirectories blockFileToolReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories
			denyInsteadOfPrompting webFetchAllowRulesSkipAsk`: boolean,
		}),
		"sandbox": object(keys{
			`enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox allowAppleEvents
			allowNestedUserNamespaces allowNewRepositories enableWeakerNetworkIsolation allowManagedExcludedCommandsOnly`: boolean,
			"excludedCommands": strs,
			"ignoreViolations": mapOf(strs),
			"ripgrep":          object(keys{"command!": str, "args": strs}),
			"windows":          object(keys{"backend": oneOf("sandboxuser", "mxc")}),
			"filesystem": object(
				keys{"allowWrite denyWrite denyRead allowRead": strs, "allowManagedReadPathsOnly disabled": boolean},
			),
			"credentials": object(keys{
				"preset": oneOf("standard", "none"), "allowPlaintextInject": boolean,
				"files":   listOf(object(keys{"path!": word, "mode!": oneOf("deny", "mask")})),
				"envVars": listOf(object(keys{"name!": word, "mode!": oneOf("deny", "mask")})),
			}),
			"network": object(keys{
				"allowedDomains deniedDomains trustGitOverSsh allowUnixSockets allowMachLookup": strs,
				"strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding": boolean,

				"allowLocalPorts":              listOf(wholeFrom(1)),
				"httpProxyPort socksProxyPort": aNumber,
				"tlsTerminate": object(
					keys{"caCertPath caKeyPath": word, "excludeDomains extraCaCertPaths": strs, "onlyWhereNeeded": boolean},
				),
			}),
		}),

		"hooks": claudeHooks(str, word, boolean),
	})
	return func(v jsonedit.Value) *misfit { return cmp.Or(values(v), misplacedHooks(v, 0, unsearched)) }
})

// gateEvents are those whose hooks can refuse a call. A wrong entry for any other
// event is only skipped, but one of these that cannot be loaded costs the file.
const gateEvents = "PreToolUse PermissionRequest PreSkillShellCommand"

const otherEvents = `ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded Interrupt
	MessageDisplay Notification PermissionDenied PostCompact PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure PreCompact
	PreModelSwitch SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle
	UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove`

// listed reports whether a name is one of the words of a list.
func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

func claudeHooks(str, word, boolean shape) shape {
	handler := func(own keys) shape {
		own["if statusMessage"], own["once"] = str, boolean
		own["timeout"] = number("a number above 0", func(n float64) bool { return n > 0 })
		return object(own)
	}
	onFailure := oneOf("continue", "block")
	address := is("a URL", func(v jsonedit.Value) bool {
		u, err := url.Parse(v.Str)
		return err == nil && u.Scheme != ""
	})
	groups := listOf(object(keys{"matcher": str, "hooks!": listOf(byType(map[string]shape{
		"command": handler(keys{
			"command!": str, "args": listOf(str), "shell": oneOf("bash", "powershell"), "onFailure": onFailure,
			"async asyncRewake holdsTools": boolean, "rewakeMessage rewakeSummary": word,
		}),
		"prompt":   handler(keys{"prompt! model": str, "continueOnBlock": boolean}),
		"agent":    handler(keys{"prompt! model": str}),
		"http":     handler(keys{"url!": address, "headers": mapOf(str), "allowedEnvVars": listOf(str), "onFailure": onFailure}),
		"mcp_tool": handler(keys{"server! tool!": str, "input": mapOf(anything)}),
	}))}))
	skipped := func(v jsonedit.Value) *misfit { return misplacedGate(v, 0) }
	events := object(keys{gateEvents: orNull(groups), otherEvents: skipped, "*": func(v jsonedit.Value) *misfit {
		if v.IsArray() {
			return skipped(v)
		}
		return misplacedHooks(v, 1, "")
	}})
	return func(v jsonedit.Value) *misfit {
		if !v.IsObject() && !v.Get("0").IsObject() {
			return nil // it is ignored, and the rest of the file holds
		}
		return events(v)
	}
}

const misplaced = `holds hooks outside "hooks": {"EVENT": [...]}`

// searchDepth is how far down Claude Code looks for hooks that stand in a wrong place.
const searchDepth = 4

// misplacedGate finds an entry for one of gateEvents below a value.
func misplacedGate(v jsonedit.Value, depth int) *misfit {
	for key, child := range jsonedit.Children(v) {
		if isGate(key, child) {
			return (&misfit{at: child, problem: misplaced}).under(key.Str)
		}
		if depth < searchDepth {
			if m := misplacedGate(child, depth+1); m != nil {
				return m.under(key.String())
			}
		}
	}
	return nil
}

// misplacedHooks finds such an entry, or a group of handlers that stands under no
// event's name and so might be one. It does not look below the keys that skip lists.
func misplacedHooks(v jsonedit.Value, depth int, skip string) *misfit {
	for key, child := range jsonedit.Children(v) {
		var m *misfit
		switch {
		case isGate(key, child), depth > 0 && key.Str == "hooks" && child.IsArray() && child.Get("0").Exists():
			m = &misfit{at: child, problem: misplaced}
		case !child.IsObject() && !child.IsArray(), depth == searchDepth, depth == 0 && key.Str == "hooks", listed(skip, key.Str):
		case listed(otherEvents, key.Str):
			m = misplacedGate(child, depth+1)
		default:
			m = misplacedHooks(child, depth+1, skip)
		}
		if m != nil {
			return m.under(key.String())
		}
	}
	return nil
}

// unsearched are the settings whose keys the user chooses.
const unsearched = "mcpServers managedMcpServers lspServers pluginConfigs enabledPlugins extraKnownMarketplaces env skillOverrides modelSettings"

func isGate(key, value jsonedit.Value) bool {
	return listed(gateEvents, key.Str) && jsonedit.Given(value) && (!value.IsArray() || value.Get("0").Exists())
}
