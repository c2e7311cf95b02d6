# `make dist` and `make image` run this as a snapshot, which needs no tag or remote and
# publishes nothing. They set VERSION, SOURCE_DATE_EPOCH and DATE (the same time in RFC 3339),
# because goreleaser reads nothing from a clone that has no remote.
version: 2
project_name: tfstrata
dist: bin/release

env:
  - CGO_ENABLED=0

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

before:
  # Each shell looks for its own name.
  hooks:
    - mkdir -p bin/completions
    - sh -c 'go run -trimpath ./cmd/tfstrata completion bash >bin/completions/tfstrata.bash'
    - sh -c 'go run -trimpath ./cmd/tfstrata completion fish >bin/completions/tfstrata.fish'
    - sh -c 'go run -trimpath ./cmd/tfstrata completion powershell >bin/completions/tfstrata.ps1'
    - sh -c 'go run -trimpath ./cmd/tfstrata completion zsh >bin/completions/_tfstrata'

builds:
  - main: ./cmd/tfstrata
    goos: [darwin, linux, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ['-s -w -X main.version={{ .Env.VERSION }}']
    mod_timestamp: '{{ .Env.SOURCE_DATE_EPOCH }}'

archives:
  - name_template: '{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}'
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    # Fixed owners, modes and dates make one commit give one set of checksums.
    builds_info: {owner: root, group: root, mode: 0o755}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0o644, mtime: '{{ .Env.DATE }}'}
      - src: README.md
        info: *text
      - src: bin/completions/*
        dst: completions
        info: *text

# `make image` builds these into the local Docker, and `make dist` skips them.
dockers:
  - &image
    id: amd64
    goarch: amd64
    use: buildx
    image_templates: ['tfstrata:{{ .Version }}-amd64']
    build_flag_templates: [--platform=linux/amd64, --build-arg=BINARY=release]
  - <<: *image
    id: arm64
    goarch: arm64
    image_templates: ['tfstrata:{{ .Version }}-arm64']
    build_flag_templates: [--platform=linux/arm64, --build-arg=BINARY=release]

checksum:
  name_template: SHA256SUMS

release:
  disable: true
