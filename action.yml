name: tfstrata
description: Find drift in Terraform and OpenTofu stacks, or check that a pull request is safe to apply. It changes nothing.
branding:
  icon: layers
  color: purple

inputs:
  command:
    description: drift, check, audit, or merge to join the reports of shards.
    default: drift
  targets:
    description: The folders to run, one on each line. For merge, the reports, or globs of them.
    default: .
  working-directory:
    description: The folder that the targets are relative to.
    default: .
  recursive:
    description: true to run every root module under the targets.
    default: "false"
  base:
    description: For check, the revision to compare with. It is fetched if the clone lacks it.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  shard:
    description: Run only a part of the stacks, such as 1/4.
  history:
    description: For drift and audit, a name under which findings are remembered between runs, in the Actions cache.
  new-only:
    description: true to fail on new findings alone. It needs a history.
    default: "false"
  fail-on:
    description: The lowest severity that gives exit 2. It is info, warning, error or never, and by default the command's own.
  fail-on-findings:
    description: false to let the step pass on exit 2. Exit 1 always fails it.
    default: "true"
  values:
    description: none, or redacted to show the attribute values that are no secrets, in the log and in all that is published.
    default: none
  publish:
    description: issues, comment, or both with a space between.
  token:
    description: The token that publishes.
    default: ${{ github.token }}
  webhook:
    description: The URL for alerts. Take it from a secret.
  webhook-format:
    description: slack, teams, discord or json. The default is slack.
  args:
    description: More arguments, one on each line, such as --var-file=prod.tfvars. No shell reads them.
  terraform-version:
    description: The version of Terraform to install. Without it, the one on PATH is used.
  tofu-version:
    description: The version of OpenTofu to install. Without it, the one on PATH is used.
  archive-url:
    description: A .tar.gz of tfstrata for this runner, from `make dist`. Without it, tfstrata is built from the action's own revision.
  archive-sha256:
    description: The SHA-256 of that archive.

outputs:
  exit-code:
    description: 0 with nothing to act on, 2 with findings, and 1 if anything went wrong.
    value: ${{ steps.run.outputs.exit-code }}
  status:
    description: ok, partial, warning, error or incomplete. A shard has none.
    value: ${{ steps.run.outputs.status }}
  report:
    description: The path of the JSON report. It is empty if the run ended before it had one.
    value: ${{ steps.run.outputs.json }}
  html:
    description: The path of the report as HTML. A shard has none.
    value: ${{ steps.run.outputs.html }}
  sarif:
    description: The path of the report as SARIF. A shard has none.
    value: ${{ steps.run.outputs.sarif }}
  junit:
    description: The path of the report as JUnit XML. A shard has none.
    value: ${{ steps.run.outputs.junit }}

# Inputs reach the scripts through the environment alone, so that none can become code.
runs:
  using: composite
  steps:
    - name: Choose the build of tfstrata
      id: build
      shell: bash
      env:
        ARCHIVE_URL: ${{ inputs.archive-url }}
        ARCHIVE_SHA256: ${{ inputs.archive-sha256 }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" choose

    - name: Restore the build
      id: restored
      if: inputs.archive-url == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.build.outputs.folder }}
        key: tfstrata-build:${{ runner.os }}:${{ runner.arch }}:${{ steps.build.outputs.digest }}

    - name: Install Go
      if: inputs.archive-url == '' && steps.restored.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    - name: Install tfstrata
      shell: bash
      env:
        ARCHIVE_URL: ${{ inputs.archive-url }}
        ARCHIVE_SHA256: ${{ inputs.archive-sha256 }}
        FOLDER: ${{ steps.build.outputs.folder }}
        DIGEST: ${{ steps.build.outputs.digest }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" install

    - name: Save the build
      if: inputs.archive-url == '' && steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.build.outputs.folder }}
        key: ${{ steps.restored.outputs.cache-primary-key }}

    - name: Install Terraform
      if: inputs.terraform-version != ''
      uses: hashicorp/setup-terraform@v4
      with:
        terraform_version: ${{ inputs.terraform-version }}
        terraform_wrapper: false

    - name: Install OpenTofu
      if: inputs.tofu-version != ''
      uses: opentofu/setup-opentofu@v2
      with:
        tofu_version: ${{ inputs.tofu-version }}
        tofu_wrapper: false

    - name: Fetch the base
      id: base
      if: inputs.command == 'check' && inputs.base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/base.sh"

    # A cache is never overwritten, so each run saves one and restores the latest.
    - name: Restore the history
      id: history
      if: inputs.history != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/tfstrata-history/${{ inputs.history }}
        key: tfstrata-history:${{ inputs.history }}:${{ inputs.shard }}:${{ github.run_id }}:${{ github.run_attempt }}
        restore-keys: "tfstrata-history:${{ inputs.history }}:${{ inputs.shard }}:"

    - name: Run tfstrata
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_RECURSIVE: ${{ inputs.recursive }}
        INPUT_BASE: ${{ steps.base.outputs.commit }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}
        INPUT_VALUES: ${{ inputs.values }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WEBHOOK: ${{ inputs.webhook }}
        INPUT_WEBHOOK_FORMAT: ${{ inputs.webhook-format }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/run.sh"

    # The history is saved after a failure too, as it holds the alerts that were sent and those that are owed.
    - name: Save the history
      if: always() && inputs.history != '' && steps.run.outputs.exit-code != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/tfstrata-history/${{ inputs.history }}
        key: ${{ steps.history.outputs.cache-primary-key }}
