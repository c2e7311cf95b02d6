# Copy to .github/workflows/drift.yml, for a repository with too many stacks for one machine.
# Four jobs share the stacks, and a last one joins their reports.
name: drift
on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
concurrency: drift
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Sign in to your cloud here, with a read-only role.
      - uses: tfstrata/tfstrata@main # pin a commit
        id: tfstrata
        with:
          terraform-version: 1.15.5 # or tofu-version
          recursive: true
          shard: ${{ matrix.shard }}/4
          history: drift
          fail-on-findings: false # the last job decides
          webhook: ${{ secrets.DRIFT_WEBHOOK }} # optional
      - uses: actions/upload-artifact@v7
        if: always() && steps.tfstrata.outputs.report != ''
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.tfstrata.outputs.report }}
          overwrite: true
  report:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v6 # for the labels and assignees in .tfstrata.hcl
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/shards
      - uses: tfstrata/tfstrata@main # pin a commit
        with:
          command: merge
          targets: ${{ runner.temp }}/shards/*/report.json
          new-only: true
          publish: issues
