package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// copyOfAWS returns a repository that has the recorded stack in envs/prod, and the arguments that give fix its evidence.
func copyOfAWS(t *testing.T) (root string, args []string) {
	t.Helper()
	root = t.TempDir()
	dir := filepath.Join(root, "envs", "prod")
	succeed(t, os.CopyFS(dir, os.DirFS(awsFixture)))
	commitAll(t, root, nil)
	return root, []string{"fix", dir, "--offline", "--schema", dir + "/captured/schema.json", "--plan", dir + "/captured/plan-normal.json"}
}

func TestFixOnTheRecordedAWSStack(t *testing.T) {
	t.Parallel()
	root, args := copyOfAWS(t)
	var left []string
	for _, entry := range offline(t, append(args, "--adopt", "--format", "json")...).fix().Left() {
		left = append(left, entry.Address+" "+entry.Path)
	}
	wantEqual(t, "what --adopt leaves", left, []string{
		"aws_iam_role.secret description", `aws_iam_role.secret tags["Token"]`, "aws_iam_role.sibling inline_policy", "aws_iam_role.trust assume_role_policy",
		"aws_security_group.sibling ingress", "aws_ssm_parameter.unmasked value", `aws_vpc.dt_removed tags_all["Env"]`,
	})
	for _, mode := range []string{"--adopt", "--ignore", "--revert"} {
		run := offline(t, append(args, mode)...).exits(2).shows("# Not proved, as --offline runs no plan.")
		gitApply(t, root, nil, run.stdout)
		offline(t, "audit", filepath.Join(root, "envs", "prod"), "--code-only").exits(0)
		runIn(t, root, nil, "git", "checkout", ".")
	}
	one := slices.Concat(args, []string{"--address", "aws_security_group.inline"})
	offline(t, append(one, "--adopt")...).exits(0).shows(`+ from_port = 22 + to_port = 22 + protocol = "tcp" + cidr_blocks = ["0.0.0.0/0"] + }`).
		complains("but not proved", "caution: port 22 is open to the internet, and with this the code asks for that")
	offline(t, append(one, "--revert")...).exits(0).shows("-target=aws_cloudwatch_log_group.old ", "-target=aws_security_group.inline")
	offline(t, append(args, "--revert")...).shows(`by hand, in ingress of sg-456914d11dfd742f7: remove {cidr_blocks=["0.0.0.0/0"], from_port=22`)
}

func TestFixTakesABundleAndAFolderOutsideGit(t *testing.T) {
	t.Parallel()
	root, args := copyOfAWS(t)
	bundle, one := filepath.Join(t.TempDir(), "evidence.zip"), []string{"--adopt", "--address", "aws_vpc.dot"}
	offline(t, slices.Concat([]string{"capture", "--output", bundle}, args[1:])...).exits(0)
	gitApply(t, root, nil, offline(t, append([]string{"fix", bundle}, one...)...).exits(0).shows("a bundle cannot be planned").stdout)
	runIn(t, root, nil, "git", "checkout", ".")

	succeed(t, os.RemoveAll(filepath.Join(root, ".git")))
	if patch := offline(t, append(args, one...)...).exits(0).complains("in no git repository").stdout; !strings.Contains(patch, "\n--- a/main.tf\n") {
		t.Errorf("the patch does not start in the stack's folder:\n%s", patch)
	}
}

func TestFixRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	args := []string{"fix", awsFixture, "--offline", "--plan", awsFixture + "/captured/plan-normal.json"}
	for _, c := range []struct {
		args []string
		says string
	}{
		{args, "add --adopt"},
		{append(slices.Clip(args), "--adopt", "--revert"), "give one"},
		{append(slices.Clip(args), "--adopt", "--address", "aws_vpc.dto"), "aws_vpc.dot"},
		{append(slices.Clip(args), "--adopt", "--path", "tags[Owner"), "not the path of an attribute"},
		{append(slices.Clip(args), "--adopt", "--path", "max_sise"), "max_size"},
		{append(slices.Clip(args[:3]), "--adopt"), "add --plan FILE"},
		{[]string{"fix", args[4], "--adopt"}, "give the stack's folder"},
	} {
		if run := offline(t, c.args...).exits(1).complains(c.says); run.stdout != "" {
			t.Errorf("%s printed %s", c.args, run.stdout)
		}
	}
}
