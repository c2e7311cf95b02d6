version: "2"

run:
  build-tags: [aws, backends, install]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - misspell # no locale, so British and American spellings both pass
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
