# Copy to .github/workflows/check.yml. It says whether a pull request is safe to apply,
# in one comment that it keeps up to date.
name: check
on: pull_request
concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true
permissions:
  contents: read
  pull-requests: write
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # A fork and Dependabot get no secrets and cannot comment. Their code is read and not run,
      # and the result is in the job's summary.
      TRUSTED: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the pull request's merge, and the base that it was merged into
          persist-credentials: false
      # Sign in to your cloud here, with a read-only role and `if: env.TRUSTED == 'true'`.
      - uses: tfstrata/tfstrata@main # pin a commit
        with:
          command: check
          terraform-version: 1.15.5 # or tofu-version
          recursive: true
          base: HEAD^1
          publish: ${{ env.TRUSTED == 'true' && 'comment' || '' }}
          args: ${{ env.TRUSTED != 'true' && '--code-only' || '' }}
