variable "generation" {
  type = number
}

resource "terraform_data" "network" {
  count = 2
  input = { "a.b" = sensitive("hunter2"), list = ["plain", sensitive("hunter2")], big = 12345678901234567890 }
}

# Its second generation fails, which taints the new object and leaves the old one deposed.
resource "terraform_data" "server" {
  triggers_replace = var.generation
  depends_on       = [module.app]

  lifecycle {
    create_before_destroy = true
  }

  provisioner "local-exec" {
    command = "test ${var.generation} = 1"
  }
}

data "terraform_remote_state" "other" {
  backend = "local"
  config  = { path = "other.tfstate" }
}

module "app" {
  source     = "./child"
  for_each   = toset(["eu.west"])
  depends_on = [terraform_data.network]
}

check "healthy" {
  assert {
    condition     = length(terraform_data.network) == 3
    error_message = "There must be three networks."
  }
}

output "password" {
  value     = "hunter2"
  sensitive = true
}
