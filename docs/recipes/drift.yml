# Copy to .github/workflows/drift.yml. Every hour it checks each stack of the repository,
# and keeps an issue open for each one that has drifted.
name: drift
on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
concurrency: drift
permissions:
  contents: read
  issues: write
jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Sign in to your cloud here, with a read-only role.
      - uses: tfstrata/tfstrata@main # pin a commit
        with:
          terraform-version: 1.15.5 # or tofu-version
          recursive: true
          history: drift
          new-only: true
          publish: issues
          webhook: ${{ secrets.DRIFT_WEBHOOK }} # optional
