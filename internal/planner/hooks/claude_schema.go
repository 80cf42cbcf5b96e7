package hooks

import (
	"net/url"
	"regexp"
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

	return object(keys{
		`$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh awsCredentialExport
		claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model modelCatalogPublicKey
		modelCatalogUrl otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper
		proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeFormat timeZone`: str,

		`agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
		allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled
		autoCompactEnabled autoContinueAtUsageLimit autoDreamEnabled autoMemoryEnabled autoScrollEnabled autoUploadSessions
		awaySummaryEnabled bashEditDiffEnabled channelsEnabled clawdFileProgressEnabled disableAgentView disableAllHooks
		disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources disableLocalMcpServers
		disableRemoteControl disableReplyCheck disableSideloadFlags disableSkillShellExecution disableWindowsBashCommandSplit
		disableWorkflows doneMeansMerged emojiCompletionEnabled enableAllProjectMcpServers enableArtifact enableWorkflows
		enforceAvailableModels fastMode fastModePerSessionOptIn fileCheckpointingEnabled forceRemoteSettingsRefresh
		idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines
		keepAwakeWhileWorking precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled remoteControlAtStartup
		respectGitignore respondToBashCommands responseComparisonEnabled sessionTitleUpdatesEnabled
		showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration skipAutoPermissionPrompt
		skipDangerousModePermissionPrompt skipWebFetchPreflight skipWorkflowUsageWarning spinnerTipsEnabled switchModelsOnFlag
		syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename
		todoFeatureEnabled totalTokensReminderAfterUserTurn useAutoModeDuringPlan verbose voiceEnabled
		wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings`: boolean,

		`allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements deniedModels fallbackModel
		httpHookAllowedEnvVars pluginSuggestionMarketplaces`: strs,

		"cleanupPeriodDays skillListingMaxDescChars totalTokensReminderBudget": wholeFrom(1),

		"desktopSessionCleanupPeriodDays": wholeFrom(0),
		"feedbackSurveyRate":              number("a number from 0 to 1", func(n float64) bool { return n >= 0 && n <= 1 }),
		"skillListingBudgetFraction":      number("a number above 0 and up to 1", func(n float64) bool { return n > 0 && n <= 1 }),

		"autoUpdatesChannel":          oneOf("latest", "stable", "rc"),
		"availableModelsMatch":        oneOf("prefix", "exact"),
		"daemonColdStart":             oneOf("transient", "ask"),
		"defaultShell":                oneOf("bash", "powershell"),
		"defaultView":                 oneOf("chat", "transcript"),
		"disableAutoMode":             oneOf("disable"),
		"disableDeepLinkRegistration": either(boolean, oneOf("disable")),
		"feedbackDrafts":              oneOf("notify", "quiet", "off"),
		"lockedEffortLevel":           oneOf("low", "medium", "high", "xhigh"),
		"managedSourcesBehavior":      oneOf("first-wins", "merge"),
		"parentSettingsBehavior":      oneOf("first-wins", "merge"),
		"totalTokensReminder":         oneOf("off", "infinite", "fixed", "countdown", "padded-countdown"),
		"tui":                         oneOf("default", "fullscreen"),
		"workflowSizeGuideline":       oneOf("unrestricted", "small", "medium", "large"),

		"enabledMcpjsonServers disabledMcpjsonServers": either(is("a name", func(v jsonedit.Value) bool { return serverName.MatchString(v.Str) }), strs),

		"strictKnownMarketplaces allowedMarketplaces blockedMarketplaces": listOf(object(keys{"source!": str})),

		"allowedChannelPlugins":    listOf(object(keys{"marketplace! plugin!": str})),
		"attribution":              either(boolean, object(keys{"commit pr": str, "sessionUrl": boolean})),
		"attributionProjectPolicy": object(keys{"default": str}),
		"autoMode":                 object(keys{"allow soft_deny hard_deny environment": strs, "classifyAllShell": boolean}),
		"breakReminder":            object(keys{"enabled": boolean, "intervalMinutes breakThresholdMinutes": wholeFrom(1), "message": str}),
		"enabledPlugins":           mapOf(either(strs, boolean)),
		"env":                      mapOf(anything),
		"fileSuggestion":           object(command),
		"forceLoginOrgUUID":        either(strs, str),
		"modelOverrides":           mapOf(str),
		"pluginConfigs":            mapOf(object(keys{"mcpServers": mapOf(mapOf(either(aNumber, boolean, strs, str))), "options": mapOf(either(aNumber, boolean, strs, str))})),
		"quietHours":               object(keys{"enabled": boolean, "start end": is("a time such as 22:00", func(v jsonedit.Value) bool { return timeOfDay.MatchString(v.Str) })}),
		"remote":                   object(keys{"defaultEnvironmentId": str}),
		"remoteTools":              object(keys{"allowUnattendedServing allowWithoutSandbox": boolean, "chatTools": strs}),
		"skillOverrides":           mapOf(oneOf("on", "name-only", "user-invocable-only", "off")),
		"spinnerVerbs":             object(keys{"mode!": oneOf("append", "replace"), "verbs!": strs}),
		"sshConfigs":               listOf(object(keys{"id! name! sshHost! sshIdentityFile startDirectory": str, "sshPort": aNumber})),
		"statusLine":               object(keys{"type!": oneOf("command"), "command!": str, "padding": aNumber, "hideVimModeIndicator": boolean}),
		"voice":                    object(keys{"enabled autoSubmit": boolean, "mode": oneOf("hold", "tap")}),
		"worktree":                 object(keys{"symlinkDirectories sparsePaths": strs, "baseRef": oneOf("fresh", "head")}),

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
			"filesystem":       object(keys{"allowWrite denyWrite denyRead allowRead": strs, "allowManagedReadPathsOnly disabled": boolean}),
			"credentials": object(keys{
				"preset": oneOf("standard", "none"), "allowPlaintextInject": boolean,
				"files":   listOf(object(keys{"path!": word, "mode!": oneOf("deny", "mask")})),
				"envVars": listOf(object(keys{"name!": word, "mode!": oneOf("deny", "mask")})),
			}),
			"network": object(keys{
				"allowedDomains deniedDomains trustGitOverSsh allowUnixSockets allowMachLookup": strs,
				"strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding": boolean,

				"allowLocalPorts": listOf(wholeFrom(1)), "httpProxyPort socksProxyPort": aNumber,
				"tlsTerminate": object(keys{"caCertPath caKeyPath": word, "excludeDomains extraCaCertPaths": strs, "onlyWhereNeeded": boolean}),
			}),
		}),

		"hooks": claudeHooks(str, word, boolean),
		"mcpServers managedMcpServers lspServers extraKnownMarketplaces modelSettings": anything,
		gateEvents: misplacedHooks,
		"*":        noGateInside(3),
	})
})

// gateEvents are those whose hooks can refuse a call. A wrong entry for any other
// event is only skipped, but one of these that cannot be loaded costs the file.
const gateEvents = "PreToolUse PermissionRequest PreSkillShellCommand"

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
	events := object(keys{gateEvents: orNull(groups), "hooks": misplacedHooks, "*": noGateInside(3)})
	return func(v jsonedit.Value) *misfit {
		if !v.IsObject() && !v.Get("0").IsObject() {
			return nil // it is ignored, and the rest of the file holds
		}
		return events(v)
	}
}

func misplacedHooks(v jsonedit.Value) *misfit {
	if !jsonedit.Given(v) || v.IsArray() && !v.Get("0").Exists() {
		return nil
	}
	return &misfit{at: v, problem: `holds hooks outside "hooks": {"EVENT": [...]}`}
}

// noGateInside finds hooks of gateEvents that stand at a wrong level, down to a depth.
func noGateInside(depth int) shape {
	return func(v jsonedit.Value) *misfit {
		for key, child := range jsonedit.Children(v) {
			var m *misfit
			if key.Str != "" && strings.Contains(" "+gateEvents+" ", " "+key.Str+" ") {
				m = misplacedHooks(child)
			} else if depth > 0 {
				m = noGateInside(depth - 1)(child)
			}
			if m != nil {
				return m.under(key.String())
			}
		}
		return nil
	}
}
