package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

// ruleAndAddress lists the findings at warning or above.
func ruleAndAddress(s *report.Stack) (lines []string) {
	for _, finding := range s.Findings {
		if finding.Severity.AtLeast(report.Warning) {
			lines = append(lines, finding.Rule+" "+finding.Address)
		}
	}
	return lines
}

// pullRequest commits files, writes others over them, and returns the folder. Nothing is ever applied.
func pullRequest(t *testing.T, before, after map[string]string) string {
	dir := folderOf(t, before)
	commitAll(t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()})
	for name, text := range after {
		succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// codeOnly runs check with git, and a Terraform that would fail.
func codeOnly(t *testing.T, dir string, flags ...string) outcome {
	t.Helper()
	return execute(t, []string{"PATH=" + os.Getenv("PATH")}, "", append([]string{"check", dir, "--code-only", "--base", "HEAD", "--binary", "/bin/false"}, flags...)...)
}

func TestCheckWithTheCodeAlone(t *testing.T) {
	t.Parallel()
	const head = "terraform {\n  backend \"s3\" {}\n}\nvariable \"env\" {}\nvariable \"users\" {}\n"
	bucket := func(label string, lines ...string) string {
		return fmt.Sprintf("resource \"aws_s3_bucket\" %q {\n  bucket = \"${var.env}-logs\"\n  %s\n}\n", label, strings.Join(lines, "\n  "))
	}
	policy := func(label, bucket, file string) string {
		return fmt.Sprintf("resource \"aws_s3_bucket_policy\" %q {\n  bucket = aws_s3_bucket.%s.id\n  policy = file(%q)\n}\n", label, bucket, file)
	}
	takesBack := func(argument string) string {
		return "module \"a\" {\n  source = \"terraform-aws-modules/s3-bucket/aws\"\n  " + argument + "\n}\ndata \"aws_iam_policy_document\" \"a\" { policy_id = module.a.arn }\n"
	}
	vpc := func(label, source, version string) string {
		return fmt.Sprintf("module %q {\n  source = \"terraform-aws-modules/%s/aws\"\n  version = %q\n  name = var.env\n}\n", label, source, version)
	}
	users := func(label, repeat, name string) string {
		return fmt.Sprintf("resource \"aws_iam_user\" %q {\n  %s\n  name = %s\n}\n", label, repeat, name)
	}
	counted := users("a", "count = length(var.users)", "var.users[count.index]")
	for name, c := range map[string]struct {
		before, after string
		findings      []string
		moves         []report.Move
		gap           string
	}{
		"no edit": {before: bucket("a") + counted + vpc("a", "vpc", "5.0.0"), after: bucket("a") + counted + vpc("a", "vpc", "5.0.0")},
		"a rename, with edits": {
			before: bucket("a") + policy("a", "a", "one.json"), after: bucket("b", "force_destroy = true") + policy("b", "b", "two.json"),
			findings: []string{"rename-without-moved aws_s3_bucket.a", "rename-without-moved aws_s3_bucket_policy.a"},
			moves:    []report.Move{{From: "aws_s3_bucket.a", To: "aws_s3_bucket.b"}, {From: "aws_s3_bucket_policy.a", To: "aws_s3_bucket_policy.b"}},
		},
		"a rename with its block": {before: bucket("a"), after: bucket("b") + movedBlock("aws_s3_bucket.a", "aws_s3_bucket.b")},
		"another bucket": {
			before: bucket("a"), after: strings.Replace(bucket("b"), "logs", "data", 1), findings: []string{"destroy aws_s3_bucket.a"},
		},
		"unknown instances are renamed": {
			before: counted, after: strings.Replace(counted, `"a"`, `"b"`, 1),
			findings: []string{"rename-without-moved aws_iam_user.a[*]"}, moves: []report.Move{{From: "aws_iam_user.a", To: "aws_iam_user.b"}},
		},
		"other unknown instances": {
			before: users("a", "for_each = var.users", "each.key"), after: users("b", "for_each = var.env", "each.key"), findings: []string{"destroy aws_iam_user.a[*]"},
		},
		"count to for_each": {
			before: counted, after: users("a", "for_each = toset(var.users)", "each.key"),
			findings: []string{"rename-without-moved aws_iam_user.a[*]"}, gap: "the instances of aws_iam_user.a",
		},
		"count to for_each with blocks": {
			before: counted, after: users("a", "for_each = toset(var.users)", "each.key") + movedBlock("aws_iam_user.a[0]", `aws_iam_user.a["ann"]`), gap: "the instances of aws_iam_user.a",
		},
		"a key goes": {
			before: users("a", `for_each = toset(["x", "y"])`, "each.key"), after: users("a", `for_each = toset(["x"])`, "each.key"), findings: []string{`destroy aws_iam_user.a["y"]`},
		},
		"an unknown for_each is edited": {
			before: users("a", "for_each = var.users", "each.key"), after: users("a", `for_each = setsubtract(var.users, ["x"])`, "each.key"), gap: "the instances of aws_iam_user.a",
		},
		"a module that is not on disk is renamed": {
			before: vpc("a", "vpc", "5.0.0"), after: vpc("b", "vpc", "5.0.0"),
			findings: []string{"rename-without-moved module.a"}, moves: []report.Move{{From: "module.a", To: "module.b"}},
		},
		"or moved":                           {before: vpc("a", "vpc", "5.0.0"), after: vpc("b", "vpc", "5.0.0") + movedBlock("module.a", "module.b")},
		"or released":                        {before: vpc("a", "vpc", "5.0.0"), after: removed("module.a")},
		"or replaced":                        {before: vpc("a", "vpc", "5.0.0"), after: vpc("b", "alb", "5.0.0"), findings: []string{"destroy module.a"}},
		"or upgraded":                        {before: vpc("a", "vpc", "5.0.0"), after: vpc("a", "vpc", "6.0.0"), gap: "the edit of module.a"},
		"a module takes back its own output": {before: takesBack("policy = data.aws_iam_policy_document.a.json"), after: takesBack("policy = data.aws_iam_policy_document.a.json")},
		"or waits for it": {
			before: takesBack("depends_on = []"), after: takesBack("depends_on = [data.aws_iam_policy_document.a]"), findings: []string{"destroy-cycle module.a"},
		},
		"a guarded block goes": {
			before: bucket("a", "lifecycle { prevent_destroy = true }"), findings: []string{"protected-destroy aws_s3_bucket.a"},
		},
		"a guard and a mask go": {
			before: bucket("a", "lifecycle {\n prevent_destroy = true\n ignore_changes = [tags[\"a\"], acl]\n}"), after: bucket("a", "lifecycle { ignore_changes = [tags] }"),
			findings: []string{"guard-removed aws_s3_bucket.a", "mask-removed aws_s3_bucket.a"},
		},
		"a needless depends_on": {
			before: bucket("a"), after: bucket("a") + strings.Replace(policy("a", "a", "p"), "\n", "\n  depends_on = [aws_s3_bucket.a]\n", 1),
			findings: []string{"redundant-depends-on aws_s3_bucket_policy.a"},
		},
		"a block of another workspace goes": {
			before: bucket("a", `count = terraform.workspace == "prod" ? 1 : 0`), findings: []string{"destroy aws_s3_bucket.a[*]"},
		},
		"a block that is off by default goes": {before: "variable \"on\" { default = 0 }\n" + bucket("a", "count = var.on"), gap: "aws_s3_bucket.a, which left the code"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := codeOnly(t, pullRequest(t, map[string]string{"main.tf": head + c.before}, map[string]string{"main.tf": head + c.after}), "--format", "json").stack()
			wantEqual(t, "findings", ruleAndAddress(s), c.findings)
			wantEqual(t, "blocks", s.Moves, append([]report.Move{}, c.moves...))
			if c.findings == nil {
				wantEqual(t, "status", s.Status, report.StatusPartial)
			}
			if gaps := strings.Join(s.NotChecked[1:], "\n"); !strings.Contains(gaps, c.gap) || c.gap == "" && gaps != "" {
				t.Errorf("want the gap %q, got %q", c.gap, gaps)
			}
		})
	}
}

func TestAMonorepoWithTheCodeAlone(t *testing.T) {
	t.Parallel()
	const root = "terraform {\n  backend \"s3\" {}\n  required_providers { aws = { version = \"~> 6.0\" } }\n}\nresource \"random_id\" \"a\" {\n  lifecycle { ignore_changes = [keepers] }\n}\n"
	const app = "module \"app\" { source = \"../app\" }\n"
	dir := pullRequest(t, map[string]string{
		"quiet/main.tf": root, "edited/main.tf": root + app,
		"app/main.tf": "variable \"key\" {\n  sensitive = true\n  default = \"CANARY-key\"\n}\nresource \"aws_sqs_queue\" \"a\" { name = var.key }\nresource \"aws_sqs_queue\" \"b\" {}\n",
	}, map[string]string{"edited/main.tf": root, "app/main.tf": "", "new/main.tf": root})
	run := codeOnly(t, dir, "-R", "--exclude", "app").exits(0).shows("The apply destroys the 2 objects of module.app", "from = module.app")
	wantEqual(t, "lines on what state would add", strings.Count(run.stdout, "those take state and a plan"), 1)
	wantEqual(t, "the quiet stack's lines", strings.Count(run.stdout, "quiet"), 1)

	s := offline(t, "audit", filepath.Join(dir, "quiet"), "--code-only", "--format", "json").exits(0).stack()
	wantEqual(t, "findings", ruleAndAddress(s), []string{"provider-not-locked registry.terraform.io/hashicorp/aws"})
	wantEqual(t, "gaps", len(s.NotChecked), 1)
	wantEqual(t, "masks", s.Ignores[0].Rule, "keepers")
	wantEqual(t, "constraints", s.Requirements, []report.Requirement{
		{Provider: "hashicorp/aws", Constraints: "~> 6.0", Position: report.Position{File: "main.tf", Line: 3}},
		{Provider: "hashicorp/random", Position: report.Position{File: "main.tf", Line: 5}},
	})

	offline(t, "check", filepath.Join(dir, "quiet"), "--offline").exits(1).complains("--code-only")
	offline(t, "audit", filepath.Join(dir, "quiet"), "--offline").shows("--code-only")
	offline(t, "check", dir, "--code-only").exits(1).complains("add --base")
	offline(t, "audit", dir, "--code-only", "--history", dir).exits(1).complains("--history")
}
