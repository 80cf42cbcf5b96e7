version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [colour]
    # The layers of docs/architecture.md. Each rule names what its files may import from this module.
    depguard:
      rules:
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
        layout:
          list-mode: lax
          files: ["**/internal/layout/*.go", "**/internal/fileio/*.go", "**/agentsmd/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
        plan:
          list-mode: lax
          files: ["**/internal/plan/*.go", "**/internal/state/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
        trail:
          list-mode: lax
          files: ["**/internal/trail/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
        account:
          list-mode: lax
          files: ["**/internal/account/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/internal/trail
        guard:
          list-mode: lax
          files: ["**/internal/guard/**", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/guard
            - github.com/sitedesk/sitedesk-account/internal/trail
        planner:
          list-mode: lax
          files: ["**/internal/planner/**", "**/internal/platform/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/trail
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/planner
            - github.com/sitedesk/sitedesk-account/internal/platform
            - github.com/sitedesk/sitedesk-account/internal/guard
        fleet:
          list-mode: lax
          files: ["**/internal/fleet/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/account
            - github.com/sitedesk/sitedesk-account/internal/guard
            - github.com/sitedesk/sitedesk-account/internal/trail
        root:
          list-mode: lax
          files: ["**/internal/root/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/account
            - github.com/sitedesk/sitedesk-account/internal/fleet
            - github.com/sitedesk/sitedesk-account/internal/planner
            - github.com/sitedesk/sitedesk-account/internal/platform
        operations:
          list-mode: lax
          files: ["**/internal/ops/*.go", "**/internal/pass/*.go", "**/provision/*.go", "**/reconcile/*.go", "**/registry/*.go", "**/templates/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/memo
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/layout
            - github.com/sitedesk/sitedesk-account/internal/fileio
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/state
            - github.com/sitedesk/sitedesk-account/agentsmd
            - github.com/sitedesk/sitedesk-account/internal/account
            - github.com/sitedesk/sitedesk-account/internal/fleet
            - github.com/sitedesk/sitedesk-account/internal/guard
            - github.com/sitedesk/sitedesk-account/internal/planner
            - github.com/sitedesk/sitedesk-account/internal/platform
            - github.com/sitedesk/sitedesk-account/internal/root
            - github.com/sitedesk/sitedesk-account/internal/pass
            - github.com/sitedesk/sitedesk-account/internal/trail
            - github.com/sitedesk/sitedesk-account/provision
            - github.com/sitedesk/sitedesk-account/reconcile
            - github.com/sitedesk/sitedesk-account/registry
            - github.com/sitedesk/sitedesk-account/templates
        view:
          list-mode: lax
          files: ["**/internal/cli/view/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/ops
            - github.com/sitedesk/sitedesk-account/provision
            - github.com/sitedesk/sitedesk-account/reconcile
            - github.com/sitedesk/sitedesk-account/registry
            - github.com/sitedesk/sitedesk-account/templates
        cli:
          list-mode: lax
          files: ["**/internal/cli/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/format/text
            - github.com/sitedesk/sitedesk-account/internal/plan$
            - github.com/sitedesk/sitedesk-account/internal/ops
            - github.com/sitedesk/sitedesk-account/internal/cli/view
            - github.com/sitedesk/sitedesk-account/internal/guard/hook
            - github.com/sitedesk/sitedesk-account/provision
            - github.com/sitedesk/sitedesk-account/reconcile
            - github.com/sitedesk/sitedesk-account/registry
            - github.com/sitedesk/sitedesk-account/templates
        main:
          list-mode: lax
          files: ["**/cmd/sitedesk-account/*.go", "!$test"]
          deny: [{pkg: github.com/sitedesk/sitedesk-account, desc: it is in a higher layer}, {pkg: unsafe, desc: no speed is worth it}]
          allow:
            - github.com/sitedesk/sitedesk-account/internal/bigstack
            - github.com/sitedesk/sitedesk-account/internal/cli$
            - github.com/sitedesk/sitedesk-account/internal/guard/hook
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
