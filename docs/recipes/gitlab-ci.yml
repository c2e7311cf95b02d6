# Copy to .gitlab-ci.yml, or add it to the one that you have. Then, in the project's settings:
#   - add a pipeline schedule, which runs the drift check;
#   - add the masked variable TFSTRATA_PUBLISH_TOKEN: a project access token with the scope api and
#     the role Reporter. If you mark it as protected, most merge requests do not get it;
#   - add read-only credentials for your cloud and, for alerts, TFSTRATA_WEBHOOK.
variables:
  TFSTRATA_TARGET: . # every root module under this folder is checked
  TFSTRATA_VERSION: latest # pin a tag or a commit

# The build is cached, so this compiles only when the version changes.
tfstrata-install:
  stage: build
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: tfstrata-build
    paths: [.tfstrata/bin]
  script:
    - version=$(go list -m -f '{{.Version}}' "github.com/tfstrata/tfstrata@$TFSTRATA_VERSION")
    - |
      if [ "$(.tfstrata/bin/tfstrata --version 2>/dev/null)" != "tfstrata version $version" ]; then
        CGO_ENABLED=0 GOBIN=$PWD/.tfstrata/bin go install -ldflags "-s -w" "github.com/tfstrata/tfstrata/cmd/tfstrata@$version"
      fi
  artifacts:
    paths: [.tfstrata/bin]
    expire_in: 1 day

.tfstrata:
  stage: test
  image:
    name: hashicorp/terraform:1.15.5 # or ghcr.io/opentofu/opentofu:1.11.5
    entrypoint: [""]
  needs: [tfstrata-install]
  before_script:
    - export PATH="$PWD/.tfstrata/bin:$PATH"
    - mkdir -p .tfstrata && echo '*' > .tfstrata/.gitignore

tfstrata-drift:
  extends: .tfstrata
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: tfstrata-drift
  cache:
    key: tfstrata-history-$CI_COMMIT_REF_SLUG
    paths: [.tfstrata/history]
    when: always
  script:
    - tfstrata drift "$TFSTRATA_TARGET" --recursive --history .tfstrata/history --new-only --values none --publish issues
  allow_failure:
    exit_codes: [2] # new findings are a warning, and a stack that was not checked is a failure

tfstrata-check:
  extends: .tfstrata
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    # The first is set in a pipeline for merged results. The clone is shallow, and may lack either.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --depth 1 origin "$base"
    - code=0
    - tfstrata check "$TFSTRATA_TARGET" --recursive --base "$base" --values none --publish comment --format json --output .tfstrata/check.json || code=$?
    # These render the report again, for the merge request's test summary and for the log.
    - tfstrata merge .tfstrata/check.json --format junit --output .tfstrata/junit.xml 2>/dev/null || true
    - tfstrata merge .tfstrata/check.json 2>/dev/null || true
    - exit "$code"
  artifacts:
    when: always
    reports:
      junit: .tfstrata/junit.xml
