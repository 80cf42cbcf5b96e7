.PHONY: test-harnesses

# The four real harnesses, offline, against a scripted model. Linux only.
test-harnesses:
	dir=$$(.ci/harnesses) && SITEDESK_HARNESSES="$$dir" $(GO) test -count=1 -timeout 50m -tags harnesses ./e2e/harnesses/ $(TESTFLAGS)
