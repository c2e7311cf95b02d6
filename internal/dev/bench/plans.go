package main

import "fmt"

// scenario is a plan in which the same has happened to every object.
type scenario struct {
	title, dir, command string
	// label and actualSize are those of fixtureStack.
	label               string
	objects, actualSize int
}

var scenarios = []scenario{
	{title: "drifted resources", dir: "drifted", command: "drift", label: "r", objects: 10_000, actualSize: 2},
	{title: "renames", dir: "renamed", command: "check", label: "new", objects: 5000, actualSize: 1},
}

// plan has Terraform plan a scenario at a size, unless that is done already.
func (b *bench) plan(s scenario, objects int) (dir string) {
	dir = fmt.Sprint(s.dir, "-", objects)
	b.fixtureStack(dir, objects, s.actualSize, s.label)
	if !b.has(dir + "/plan.json") {
		b.once(dir, "terraform plan -out=plan && terraform show -json plan > new.json && mv new.json plan.json")
	}
	return dir
}

func (b *bench) largePlans() {
	for _, s := range scenarios {
		small, large := b.plan(s, s.objects/10), b.plan(s, s.objects)
		command := "tfstrata " + s.command + " --offline --plan plan.json"
		b.against(fmt.Sprintf("A plan with %s %s, %.0f MB as JSON", grouped(s.objects), s.title, b.megabytes(large+"/plan.json")), large, "terraform show -json plan", command)
		b.growth(s.title, stage{small, s.objects / 10}, stage{large, s.objects}, command)
	}
}
