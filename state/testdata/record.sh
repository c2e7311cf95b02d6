#!/bin/sh
# Records the states in this folder from real runs. It needs terraform and tofu
# on PATH, and LEGACY_BIN set to a folder with Terraform 0.11 and
# terraform-provider-null 2.0 (conda-forge has both).
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CHECKPOINT_DISABLE=1 TF_CLI_CONFIG_FILE=/dev/null
cp -R "$here/current" "$here/legacy" "$work"

cd "$work/current"
echo '{"version": 4, "serial": 1, "lineage": "other"}' >other.tfstate
terraform init
terraform show -json >"$here/none.show.json"
terraform apply -auto-approve -var generation=1
terraform apply -auto-approve -var generation=2 && exit 1
cp terraform.tfstate "$here/current.tfstate"
terraform show -json >"$here/current.show.json"
tofu state pull >"$here/current.pulled.tfstate"

mkdir "$work/encrypted" && cd "$work/encrypted"
echo 'output "a" { value = 1 }' >main.tf
TF_ENCRYPTION='
key_provider "pbkdf2" "k" { passphrase = "only a test fixture" }
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
state { method = method.aes_gcm.m }' tofu apply -auto-approve
cp terraform.tfstate "$here/encrypted.tfstate"

cd "$work/legacy"
"$LEGACY_BIN/terraform" init -plugin-dir "$LEGACY_BIN"
"$LEGACY_BIN/terraform" apply -auto-approve && exit 1
cp terraform.tfstate "$here/legacy.tfstate"
