package config_test

import (
	"fmt"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

func TestChainedModulesLeadOnWithoutTheirClosure(t *testing.T) {
	tree := load(files{
		"m/main.tf":     `resource "t" "r" {}`,
		"empty/main.tf": `output "o" { value = 1 }`,
		"main.tf": `
			resource "t" "first" {}
			module "a" {
				source     = "./m"
				depends_on = [t.first]
			}
			module "empty" {
				source     = "./empty"
				depends_on = [module.a]
			}
			resource "t" "last" { depends_on = [module.empty] }`,
	})
	targets := func(edges []config.Dependency) (names []string) {
		for _, edge := range edges {
			names = append(names, edge.On.String())
		}
		return names
	}
	last := resource("t.last")
	equal(t, "edges", []string{"module.a.t.r"}, targets(tree.Dependencies(last)))
	equal(t, "next edges", []string{"t.first"}, targets(tree.Dependencies(resource("module.a.t.r"))))
	equal(t, "all edges", []string{"t.first", "module.a.t.r"}, targets(tree.AllDependencies(last, config.DependsOnArg)))
	equal(t, "targets", "[t.first module.a.t.r]", fmt.Sprint(tree.Targets(tree.Resource(last).DependsOn[0])))
}
