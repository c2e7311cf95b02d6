version = 1
exclude = ["sandbox"]

stack "envs/*" {
  binary         = "tofu"
  workspaces     = ["eu", "us"]
  var_files      = ["vars/${workspace}.tfvars"]
  backend_config = { bucket = "acme-state" }
}

rule "drift-deleted" {
  severity = "error"
}

accept {
  stack   = "**"
  address = "fixture_object.fire*"
  path    = "ports"
  rule    = "drift-unmasked"
  reason  = "Port 22 is open for the migration."
  expires = "2030-01-31"
}
