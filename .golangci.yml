version: "2"

run:
  build-tags: [aws, backends, install]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    depguard:
      rules:
        # Plumbing knows nothing of the product.
        plumbing:
          list-mode: lax
          files:
            - "${config-path}/internal/sys/**"
            - "!$test"
          deny:
            - pkg: github.com/tfstrata/tfstrata/
        # The public packages, Terraform's formats and the evidence import no stage.
        formats:
          list-mode: lax
          files:
            - "${config-path}/state/**"
            - "${config-path}/drift/**"
            - "${config-path}/lockfile/**"
            - "${config-path}/internal/tf/**"
            - "${config-path}/internal/evidence/**"
            - "!$test"
          allow:
            - github.com/tfstrata/tfstrata/internal/tf
            - github.com/tfstrata/tfstrata/internal/sys
            - github.com/tfstrata/tfstrata/internal/evidence
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/
        # The report is a contract, and knows no stage.
        report:
          list-mode: lax
          files:
            - "${config-path}/internal/report/**"
            - "!$test"
          allow:
            - github.com/tfstrata/tfstrata/internal/tf/value
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/
        # Capture and redaction judge nothing.
        capture:
          list-mode: lax
          files:
            - "${config-path}/internal/capture/**"
            - "${config-path}/internal/redact/**"
            - "!$test"
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/analysis
            - pkg: github.com/tfstrata/tfstrata/internal/pipeline
            - pkg: github.com/tfstrata/tfstrata/internal/render
            - pkg: github.com/tfstrata/tfstrata/internal/publish
        # Analysis is pure, and so is remedy, for which capture reads and plans.
        analysis:
          list-mode: lax
          files:
            - "${config-path}/internal/analysis/**"
            - "${config-path}/internal/remedy/**"
            - "!$test"
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/capture
            - pkg: github.com/tfstrata/tfstrata/internal/pipeline
            - pkg: github.com/tfstrata/tfstrata/internal/render
            - pkg: github.com/tfstrata/tfstrata/internal/publish
            - pkg: os
        # What comes after redaction sees the report alone.
        output:
          list-mode: lax
          files:
            - "${config-path}/internal/render/**"
            - "${config-path}/internal/publish/**"
            - "!$test"
          allow:
            - github.com/tfstrata/tfstrata/internal/report
            - github.com/tfstrata/tfstrata/internal/render
            - github.com/tfstrata/tfstrata/internal/publish
            - github.com/tfstrata/tfstrata/internal/tf/value
            - github.com/tfstrata/tfstrata/internal/sys
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/
        # The commands leave the stages to the pipeline.
        commands:
          list-mode: lax
          files:
            - "${config-path}/cmd/**"
            - "!$test"
          deny:
            - pkg: github.com/tfstrata/tfstrata/internal/analysis/facts
            - pkg: github.com/tfstrata/tfstrata/internal/pipeline/history
            - pkg: github.com/tfstrata/tfstrata/internal/redact
        # Only publish writes to a network, and only the clients of stores and of HCP Terraform read from one.
        network:
          list-mode: lax
          files:
            - "$all"
            - "!${config-path}/internal/publish/**"
            - "!${config-path}/internal/capture/backend/**"
            - "!${config-path}/internal/capture/hcp/**"
            - "!${config-path}/internal/dev/**"
            - "!$test"
          deny:
            - pkg: net/http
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
