GO ?= go
GOLANGCI_LINT ?= golangci-lint
BIN := bin/sitedesk-account
TAGS := harnesses,dist,bench

.PHONY: build test lint clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags='-s -w' -o $(BIN) ./cmd/sitedesk-account

# The e2e tests build the binary themselves, which Go's test cache cannot see.
test:
	$(GO) test -count=1 ./...

lint:
	@unformatted=$$(gofmt -l .); if [ -n "$$unformatted" ]; then echo "gofmt: $$unformatted"; exit 1; fi
	$(GO) vet -tags $(TAGS) ./...
	GOOS=darwin $(GO) vet ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...

clean:
	rm -rf bin dist

include $(wildcard packaging/make/*.mk)
