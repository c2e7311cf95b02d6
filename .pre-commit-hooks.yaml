- id: tfstrata-check
  name: tfstrata check
  description: Plan the stack, and refuse a refactor that destroys something by accident.
  entry: tfstrata check --base HEAD
  language: golang
  files: \.(tf|tofu|tfvars)(\.json)?$
  pass_filenames: false

- id: tfstrata-check-offline
  name: tfstrata check (offline)
  description: The same from state and HCL alone, with no credentials. It needs a local state, or --state in args.
  entry: tfstrata check --base HEAD --offline
  language: golang
  files: \.(tf|tofu|tfvars)(\.json)?$
  pass_filenames: false
