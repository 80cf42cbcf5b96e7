FUZZTIME ?= 1m

.PHONY: test-faults fuzz

# make test-long disturbs a sample of each command's calls. This disturbs them all.
test-faults:
	$(GO) test -count=1 -timeout 120m ./e2e -run 'AtEveryCall' -every-call

fuzz:
	@set -e; for package in $$($(GO) list ./...); do \
		for target in $$($(GO) test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			$(GO) test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
