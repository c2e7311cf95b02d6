package config_test

import (
	"fmt"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

func TestOnlyWhatIsTheSameForAllInstancesIsShared(t *testing.T) {
	e := load(files{
		"m/main.tf": `
			variable "own" {}
			variable "same" {}
			resource "t" "r" {
				count  = 2
				plain  = "${upper(var.own)}${upper(var.same)}${count.index}"
				looped = join("", [for var in [{ own = "x" }, { own = "y" }] : upper(var.own)])
				dynamic "var" {
					for_each = ["p", "q"]
					content { name = upper(var.value) }
				}
			}`,
		"main.tf": `
			module "m" {
				source   = "./m"
				for_each = toset(["a", "b"])
				own      = each.key
				same     = "s"
			}`,
	}).Evaluator(config.Inputs{})
	var got []any
	for _, address := range []string{`module.m["a"].t.r[0]`, `module.m["a"].t.r[1]`, `module.m["b"].t.r[0]`} {
		for _, name := range []string{"plain", "looped", "var[1].name"} {
			got = append(got, e.ValueLike(instance(address), path(name), nil).JSON)
		}
	}
	equal(t, "values", []any{"AS0", "XY", "Q", "AS1", "XY", "Q", "BS0", "XY", "Q"}, got)
}

func TestSharedInputsAreSearchedForSecretsUnderEachCaller(t *testing.T) {
	e := load(files{
		"inner/main.tf": `variable "token" { sensitive = true }`,
		"outer/main.tf": `
			variable "name" {}
			module "inner" {
				source = "../inner"
				count  = 2
				token  = "CANARY-${var.name}"
			}`,
		"main.tf": `
			module "outer" {
				source   = "./outer"
				for_each = toset(["a", "b"])
				name     = each.key
			}`,
	}).Evaluator(config.Inputs{})
	equal(t, "secrets", []config.Secret{{Name: "token", JSON: "CANARY-a"}, {Name: "token", JSON: "CANARY-b"}}, e.Secrets())
}

func TestASearchOfASharedListGivesWhatTheFunctionDoes(t *testing.T) {
	for _, list := range []string{
		`["a", "b", "a"]`, `tolist(["b", "a"])`, `toset(["b", "a"])`, `[]`, `["a", 1]`, `["1", null]`, `["b", timestamp()]`,
		`sensitive(["a"])`, `["b", sensitive("a")]`, `{ a = "a" }`, `"a"`, `null`,
	} {
		for _, sought := range []string{`"a"`, `"c"`, `1`, `"1"`, `null`, `timestamp()`, `sensitive("a")`, `{}.missing`} {
			for _, name := range []string{"contains", "index"} {
				e := load(files{"main.tf": fmt.Sprintf(`
					locals { list = %s }
					resource "t" "r" {
						shared = try(%s(local.list, %s), "fails")
						plain  = try(%[2]s(%[1]s, %[3]s), "fails")
					}`, list, name, sought)}).Evaluator(config.Inputs{})
				want, got := e.ValueLike(instance("t.r"), path("plain"), nil), e.ValueLike(instance("t.r"), path("shared"), nil)
				equal(t, fmt.Sprintf("%s(%s, %s)", name, list, sought), want, got)
			}
		}
	}
}
