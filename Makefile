export PATH := $(CURDIR)/.tools/bin:$(PATH)

PLATFORM := $(shell go env GOOS)_$(shell go env GOARCH)
EXE      := $(shell go env GOEXE)
PROVIDER := .tools/mirror/example.com/tfstrata/fixture/1.0.0/$(PLATFORM)/terraform-provider-fixture_v1.0.0$(EXE)
MODULES  := . fixtures/provider

# The race detector needs cgo and a C compiler.
RACE      = $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)
PACKAGES ?= ./...

.PHONY: build dist image test-install docs sensitive-paths tools test test-fast record-check test-aws test-backends lint demo demo-capture test-fleet bench

build:
	go build -o bin/tfstrata$(EXE) ./cmd/tfstrata

# Static archives and SHA256SUMS in dist/. VERSION defaults to what git describes.
# image also builds the container images, which takes Docker with buildx.
dist: SKIP = --skip=docker
dist image: VERSION ?= $(shell git describe --tags --always --dirty)
dist image: SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct)
dist image: DATE = $(shell date -u -d @$(SOURCE_DATE_EPOCH) +%FT%TZ 2>/dev/null || date -u -r $(SOURCE_DATE_EPOCH) +%FT%TZ)
dist image:
	$(if $(and $(VERSION),$(SOURCE_DATE_EPOCH)),,$(error Outside a git checkout, set VERSION and SOURCE_DATE_EPOCH))
	@sh fixtures/install.sh goreleaser
	VERSION='$(VERSION)' SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) DATE=$(DATE) goreleaser release --snapshot --clean $(SKIP)
	rm -rf dist && mkdir dist
	mv bin/release/*.tar.gz bin/release/*.zip bin/release/SHA256SUMS dist

# Rewrites the pages that are generated from the rules, the command line and the report's types.
docs:
	go test ./cmd/... -run '^TestGenerated' -update

# Rewrites the tables of what the most used providers call sensitive. CI leaves it out, as they are 3.4 GB.
sensitive-paths:
	@sh fixtures/install.sh terraform providers
	go run ./internal/redact/sensitive/generate .tools/providers-mirror internal/redact/sensitive/providers

# Without Terraform, OpenTofu, Terragrunt or pre-commit the tests that need them skip. In CI they fail.
tools: $(PROVIDER)
	@sh fixtures/install.sh terraform tofu terragrunt pre-commit || [ -z "$$CI" ]

test: tools
	go test $(RACE) -timeout 45m $(PACKAGES)

# The tests that start no Terraform, on recorded evidence.
test-fast:
	go test -short $(PACKAGES)

# Records fixtures/check anew, from the live tests of check.
record-check: tools
	rm -f fixtures/check/*.txtar
	go test -count 1 -timeout 30m ./cmd/tfstrata -record \
		-run "^($$(sed -n 's/^func \(Test[A-Za-z]*\)(.*/\1/p' cmd/tfstrata/check_*test.go | paste -sd '|' -))$$"

# The real AWS provider against an emulator on loopback. CI leaves it out, as the provider is 1.3 GB.
test-aws: $(PROVIDER)
	@sh fixtures/install.sh terraform aws moto
	go test -tags aws -count 1 -timeout 30m -run '^TestLiveAWS' ./cmd/tfstrata

# Real PostgreSQL and Consul servers, and emulators of S3, GCS and Azure, on loopback. CI leaves it out, as it takes micromamba and npm.
test-backends: tools
	@sh fixtures/install.sh postgres consul moto awscli fake-gcs-server azurite
	go test -tags backends -count 1 -timeout 30m -run '^TestBackend' ./cmd/tfstrata

# Too slow for every run: 200 stacks with one job, with eight, and in four shards.
test-fleet: tools
	go test -timeout 60m ./cmd/tfstrata -run TestJobsAndShardsAgree -fleet.size 200

# ONLY=state,plans runs just those sections.
bench: build tools
	@case ",$(or $(ONLY),backend)," in *,backend,* | *,aws,*) sh fixtures/install.sh aws moto ;; esac
	go run ./internal/dev/bench -only "$(ONLY)"

# Installs from an archive and from the last commit, as a user would. It compiles all again, so CI leaves it out.
test-install: tools
	@sh fixtures/install.sh goreleaser
	go test -tags install -count 1 -timeout 30m -run '^TestInstall' ./cmd/tfstrata

lint:
	@sh fixtures/install.sh golangci-lint
	@unformatted=$$(find . -name '.?*' -prune -o -name '*.go' -exec gofmt -l {} +) && [ -z "$$unformatted" ] || \
		{ echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	for module in $(MODULES); do (cd $$module && go vet -tags aws,backends,install ./... && golangci-lint run --allow-parallel-runners) || exit; done

# With no Terraform, the script falls back on OpenTofu, then on a recorded capture.
demo: build $(PROVIDER)
	@sh fixtures/install.sh terraform || true
	@sh fixtures/demo.sh

demo-capture: tools
	sh fixtures/demo.sh record

# No VCS stamp, so that a new commit does not change the provider's hash.
$(PROVIDER): $(wildcard fixtures/provider/*.go fixtures/provider/go.*)
	go build -C fixtures/provider -buildvcs=false -ldflags='-s -w' -o ../../$@ .
	@touch $@
