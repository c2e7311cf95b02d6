# pre-commit leaves deleted files out of `files`, and a deletion is what destroys.
# So the hooks always start, and ask git whether all that is staged is something
# other than code.
- id: tfstrata-check
  name: tfstrata check
  description: Plan the stack, and refuse a refactor that destroys something by accident.
  entry: >-
    sh -c '! git diff --cached --quiet
    && git diff --cached --quiet -- "*.tf" "*.tofu" "*.tfvars" "*.tf.json" "*.tofu.json" "*.tfvars.json"
    || exec tfstrata check --base HEAD "$@"' tfstrata
  language: golang
  always_run: true
  pass_filenames: false

- id: tfstrata-check-offline
  name: tfstrata check (offline)
  description: The same from state and HCL alone, with no credentials. It needs a local state, or --state in args.
  entry: >-
    sh -c '! git diff --cached --quiet
    && git diff --cached --quiet -- "*.tf" "*.tofu" "*.tfvars" "*.tf.json" "*.tofu.json" "*.tfvars.json"
    || exec tfstrata check --base HEAD --offline "$@"' tfstrata
  language: golang
  always_run: true
  pass_filenames: false

- id: tfstrata-check-code
  name: tfstrata check (code only)
  description: The same from the two versions of the code alone, with no state, binary or credentials.
  entry: >-
    sh -c '! git diff --cached --quiet
    && git diff --cached --quiet -- "*.tf" "*.tofu" "*.tfvars" "*.tf.json" "*.tofu.json" "*.tfvars.json"
    || exec tfstrata check --base HEAD --code-only "$@"' tfstrata
  language: golang
  always_run: true
  pass_filenames: false
