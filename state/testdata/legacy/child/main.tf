data "null_data_source" "image" {}

resource "null_resource" "disk" {
  depends_on = ["data.null_data_source.image"]
}
