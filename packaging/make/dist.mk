.PHONY: dist test-dist docs

# RELEASE=1.2.3 names the version; by default it comes from git.
dist:
	packaging/dist.sh $(RELEASE)

test-dist: dist
	$(if $(CI),.ci/dist)
	$(GO) test -tags dist -count=1 ./e2e/dist

docs:
	$(GO) run ./internal/tools/reference > docs/reference/commands.md
	$(GO) run ./internal/tools/tstypes > packaging/npm/src/generated.ts
