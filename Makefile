GO ?= go
GOLANGCI_LINT ?= golangci-lint
BIN := bin/sitedesk-account
TAGS := harnesses,dist

.PHONY: build demo test test-long lint bench clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags='-s -w' -o $(BIN) ./cmd/sitedesk-account

# The main job, on copies of the sample accounts in a scratch folder.
demo:
	@$(MAKE) -s --no-print-directory build
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	cp -R e2e/testdata/accounts e2e/testdata/platform "$$scratch" && cd "$$scratch" && \
	"$(CURDIR)/$(BIN)" reconcile --all accounts --platform platform 2>log && \
	printf '\nWhat changed in one of them:\n' && "$(CURDIR)/$(BIN)" history accounts/5e6f7a8b-stale-line --diff && \
	printf '\nThe log:\n' && cat log || { cat log; exit 1; }

# The e2e tests build the binary themselves, which Go's test cache cannot see.
test:
	$(GO) test -count=1 -short -timeout 20m ./...

# The tests that `make test` skips: those that call testenv.Long.
LONG_TESTS = $(shell find . -name '*_test.go' -not -path '*/node_modules/*' \
	-exec awk -F '[^A-Za-z0-9_]' '/^func /{name = $$2} /testenv\.Long/{print name}' {} + | sort -u | paste -s -d '|' -)

test-long:
	$(GO) test -count=1 -timeout 40m -run '^($(LONG_TESTS))$$' ./...

lint:
	@unformatted=$$(gofmt -l .); if [ -n "$$unformatted" ]; then echo "gofmt: $$unformatted"; exit 1; fi
	$(GO) run ./internal/tools/ifheader -- $$(find . -name '*.go' -not -path '*/node_modules/*')
	$(GO) vet -tags $(TAGS) ./...
	GOOS=darwin $(GO) vet ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...

bench:
	$(GO) run ./e2e/bench $(BENCH_FLAGS)

clean:
	rm -rf bin dist

include $(wildcard packaging/make/*.mk)
