version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [colour]
    # The layers of docs/architecture.md, from the lowest. No package imports from a layer above its own.
    depguard:
      rules:
        all:
          list-mode: lax
          files: ["!$test"]
          deny: [{pkg: unsafe, desc: no speed is worth it}]
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
        basics:
          list-mode: lax
          files: ["**/internal/layout/**", "**/internal/fileio/**", "**/internal/memo/**", "**/internal/relay/**", "**/internal/verify/**", "**/agentsmd/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/relay
            - github.com/sitedesk/sitedesk-account/agentsmd
        values:
          list-mode: lax
          files: ["**/internal/plan/**", "**/internal/customers/**", "**/internal/state/**", "**/internal/trail/**", "**/internal/specialist/**", "**/internal/access/**", "**/internal/plugin/**", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/relay
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/plan
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/internal/trail
            - github.com/sitedesk/sitedesk-account/internal/specialist
            - github.com/sitedesk/sitedesk-account/internal/access
        guard:
          list-mode: lax
          files: ["**/internal/guard/**", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/relay
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/plan
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/internal/trail
            - github.com/sitedesk/sitedesk-account/internal/specialist
            - github.com/sitedesk/sitedesk-account/internal/access
            - github.com/sitedesk/sitedesk-account/internal/guard
        account:
          list-mode: lax
          files: ["**/internal/account/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/fleet}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/settings}
            - {pkg: github.com/sitedesk/sitedesk-account/templates}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/harness}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/release}
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        fleet:
          list-mode: lax
          files: ["**/internal/fleet/**", "**/internal/privacy/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/settings}
            - {pkg: github.com/sitedesk/sitedesk-account/templates}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/harness}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/release}
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        settings:
          list-mode: lax
          files: ["**/internal/settings/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/templates}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/harness}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/release}
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/upgrade}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        templates:
          list-mode: lax
          files: ["**/templates/*.go", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/harness}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/release}
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/upgrade}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        harness:
          list-mode: lax
          files: ["**/internal/harness/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/release}
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/upgrade}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        release:
          list-mode: lax
          files: ["**/internal/release/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/registry}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/upgrade}
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        registry:
          list-mode: lax
          files: ["**/registry/*.go", "**/internal/upgrade/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/reconcile}
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        reconcile:
          list-mode: lax
          files: ["**/reconcile/*.go", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/provision}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/history}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/status}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/launch}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        subjects:
          list-mode: lax
          files: ["**/provision/*.go", "**/internal/history/**", "**/internal/status/**", "**/internal/launch/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli}
        view:
          list-mode: lax
          files: ["**/internal/cli/view/**", "!$test"]
          deny:
            - {pkg: github.com/sitedesk/sitedesk-account/internal/cli$}
            - {pkg: github.com/sitedesk/sitedesk-account/internal/account}
        main:
          list-mode: lax
          files: ["**/cmd/sitedesk-account/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/cli$
            - github.com/sitedesk/sitedesk-account/internal/guard/hook
            - github.com/sitedesk/sitedesk-account/internal/launch/boundary
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
