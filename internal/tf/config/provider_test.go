package config_test

import (
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

func TestHasProviderConfigAgreesWithPlan(t *testing.T) {
	const (
		plain   = "provider \"fixture\" {}\n"
		aliased = "provider \"fixture\" { alias = \"x\" }\n"
		object  = "resource \"fixture_object\" \"o\" {\nname = \"o\"\nprovider = fixture.x\n}\n"
	)
	aliases := strings.Replace(tftest.Providers, "version =", "configuration_aliases = [fixture.x]\nversion =", 1)
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, files{"main.tf": tftest.Providers + calls("./m", "m"), "m/main.tf": tftest.Providers + aliased + object})
		stack.Apply()
		for name, code := range map[string][2]string{
			"kept":         {calls("./m", "m"), tftest.Providers + aliased},
			"deleted":      {calls("./m", "m"), tftest.Providers},
			"only in root": {aliased + calls("./m", "m"), tftest.Providers},
			"passed in":    {plain + calls("./m", "m: providers = { fixture.x = fixture }"), aliases},
			"call deleted": {aliased, ""},
		} {
			write(stack, files{"main.tf": tftest.Providers + code[0], "m/main.tf": code[1]})
			_, err := stack.Try("plan", "-input=false")
			if err != nil && !strings.Contains(err.Error(), "Provider configuration not present") {
				t.Fatal(name, err)
			}
			equal(t, name, err == nil, loadStack(stack, bin).HasProviderConfig(addr.Module{}.Child("m"), tftest.ProviderAddress, "x"))
		}
	})
}

func TestProviders(t *testing.T) {
	tree := load(files{"main.tf": `terraform {
  required_providers {
    cloud = { source = "HashiCorp/AWS", version = "~> 6.0", configuration_aliases = [cloud.b] }
    old   = ">= 1"
  }
  backend "local" { path = var.path }
}
provider "cloud" {
  alias    = "eu"
  for_each = var.regions
}
resource "aws_vpc" "a" { provider = cloud.eu[each.key] }
resource "aws_vpc" "b" { provider = "cloud.eu" }
resource "google_thing" "c" {}
`})
	for name, want := range map[string]string{"cloud": "hashicorp/aws", "old": "hashicorp/old", "terraform": "terraform.io/builtin/terraform"} {
		equal(t, name, want, tree.ProviderSource(tree.Root, name))
	}
	var used []string
	for _, r := range tree.Resources() {
		used = append(used, r.ProviderName+"."+r.ProviderAlias)
	}
	equal(t, "providers used", []string{"cloud.eu", "cloud.eu", "google."}, used)
	equal(t, "constraints", "~> 6.0>= 1", tree.Root.RequiredProviders["cloud"].Constraints+tree.Root.RequiredProviders["old"].Constraints)
	equal(t, "backend", config.Backend{Type: "local", Computed: true, Pos: config.Pos{File: "main.tf", Line: 6}}, tree.Root.Backend)
	for source, want := range map[string]bool{
		"registry.terraform.io/hashicorp/aws": true, "registry.opentofu.org/hashicorp/aws": true,
		"aws": true, "registry.terraform.io/-/aws": true, "example.com/hashicorp/aws": false,
	} {
		equal(t, source, want, tree.HasProviderConfig(addr.Module{}, source, "eu"))
	}
	equal(t, "implied default", true, tree.HasProviderConfig(addr.Module{}, "null", ""))
}
