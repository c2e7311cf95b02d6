rule "shared-lineage" {
  severity = "warning"
}
