resource "terraform_data" "disk" {
  for_each = toset(["x\"y"])
  input    = each.key

  lifecycle {
    postcondition {
      condition     = self.input != ""
      error_message = "The disk needs a name."
    }
  }
}
