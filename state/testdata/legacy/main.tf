provider "null" {
  alias = "west"
}

resource "null_resource" "network" {
  count    = 2
  provider = "null.west"
  triggers = {
    "kubernetes.io/role" = "node"
  }
}

resource "null_resource" "server" {
  triggers = {
    network = "${length(null_resource.network.*.id)}"
  }

  provisioner "local-exec" {
    command = "false"
  }
}

module "app" {
  source = "./child"
}

output "password" {
  value     = "hunter2"
  sensitive = true
}
