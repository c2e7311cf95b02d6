# The runner needs tfstrata, terraform and read-only cloud credentials.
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
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: .tfstrata
          key: tfstrata-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tfstrata-${{ matrix.shard }}-
      - name: Check for drift
        env:
          TFSTRATA_WEBHOOK: ${{ secrets.DRIFT_WEBHOOK }}
        run: |
          tfstrata drift infra --recursive --shard "$SHARD/4" --history .tfstrata \
            --values none --format json --output "shard-$SHARD.json" || [ $? -eq 2 ]
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .tfstrata
          key: tfstrata-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
  report:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: tfstrata merge shard-*.json --new-only --format markdown >> "$GITHUB_STEP_SUMMARY"
