#!/bin/sh
# Usage: sudo sh install.sh TFSTRATA REPOSITORY
#
# Prepares a Linux machine for the cron and systemd recipes. TFSTRATA is the program, from an
# archive or from `make build`, and REPOSITORY is the URL of your code. It needs curl, unzip and git.
set -eu
program=${1:?give the path of tfstrata} repository=${2:?give the URL of your repository}

# The checksums are those in terraform_1.15.5_SHA256SUMS.
version=1.15.5
case $(uname -m) in
x86_64) arch=amd64 sha256=702b2136af6728c8ff037f843dd2dbce2b7ad88786b7381d1d72aefa250f601c ;;
aarch64) arch=arm64 sha256=06e7b48de826146c6d9331ba35b13da12332d8392be30d1dd6b789ba4713fff0 ;;
*) echo "Add the checksum of Terraform for $(uname -m) to this script." >&2 && exit 1 ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
curl --fail --silent --show-error --location --output "$scratch/terraform.zip" \
	"https://releases.hashicorp.com/terraform/$version/terraform_${version}_linux_$arch.zip"
echo "$sha256  $scratch/terraform.zip" | sha256sum --check --quiet
unzip -q "$scratch/terraform.zip" terraform -d "$scratch"
install "$scratch/terraform" /usr/local/bin/terraform
install "$program" /usr/local/bin/tfstrata

id tfstrata >/dev/null 2>&1 || useradd --system --user-group --home-dir /var/lib/tfstrata tfstrata
mkdir -p /var/lib/tfstrata
[ -d /srv/infra ] || git clone --quiet "$repository" /srv/infra
[ -f /etc/tfstrata.env ] || install -m 600 /dev/null /etc/tfstrata.env
chown -R tfstrata: /var/lib/tfstrata /srv/infra /etc/tfstrata.env
echo "Now put TFSTRATA_WEBHOOK and read-only cloud credentials in /etc/tfstrata.env, as NAME='value' lines."
