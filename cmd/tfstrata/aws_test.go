//go:build aws

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// emulatedAWS is the stack in fixtures/aws-live, with moto in place of AWS.
type emulatedAWS struct {
	*tftest.Stack
	t        *testing.T
	bin      tftest.Binary
	endpoint string
}

func newEmulatedAWS(t *testing.T) *emulatedAWS {
	t.Helper()
	bin := tftest.Terraform(t)
	a := &emulatedAWS{Stack: tftest.NewStack(t, bin, nil), t: t, bin: bin}
	if err := os.CopyFS(a.Dir, os.DirFS("../../fixtures/aws-live")); err != nil {
		t.Fatal(err)
	}
	a.Write("../cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", tftest.Tool(t, "aws-mirror")))
	// A request for any other host arrives here, and goes no further.
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request for %s would have left loopback", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)
	a.Env = append(a.Env,
		"TF_CLI_CONFIG_FILE="+filepath.Join(a.Dir, "../cli.tfrc"), "HTTP_PROXY="+fence.URL, "HTTPS_PROXY="+fence.URL, "NO_PROXY=127.0.0.1",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=CANARY-access-key")
	a.endpoint = tftest.Moto(t, a.Env)
	a.Env = append(a.Env, "AWS_ENDPOINT_URL="+a.endpoint, "TF_VAR_endpoint="+a.endpoint)
	return a
}

// outside runs one action of outside.py, and returns what it printed.
func (a *emulatedAWS) outside(action string) string {
	a.t.Helper()
	script := exec.Command(tftest.Tool(a.t, "moto/python"), "outside.py", action, a.endpoint)
	script.Dir, script.Env = a.Dir, a.Env
	out, err := script.CombinedOutput()
	if err != nil {
		a.t.Fatalf("outside.py %s: %v\n%s", action, err, out)
	}
	return string(out)
}

// run runs a command, and checks that it changes neither the bucket nor the folder.
func (a *emulatedAWS) run(command string, args ...string) outcome {
	a.t.Helper()
	history, files := a.outside("history"), tftest.HashTree(a.t, a.Dir)
	if !strings.Contains(history, "live.tfstate") {
		a.t.Fatalf("the bucket holds no state:\n%s", history)
	}
	got := live(a.t, a.bin, a.Stack, command, args...)
	wantEqual(a.t, "the bucket's history", a.outside("history"), history)
	wantEqual(a.t, "the stack's files", tftest.HashTree(a.t, a.Dir), files)
	return got
}

// warnings returns the place and the actual value of all drift that fails a run.
func warnings(s *report.Stack) map[string]string {
	found := map[string]string{}
	for _, entry := range s.Drift {
		if entry.Severity == report.Warning {
			found[entry.Address+" "+entry.Path] = value.Encode(entry.Actual)
		}
	}
	return found
}

func TestLiveAWS(t *testing.T) {
	a := newEmulatedAWS(t)
	a.outside("setup")
	a.Apply()

	clean := a.run("drift", "--deep").exits(0).stack()
	wantEqual(t, "masked drift after a clean apply", codeValues(clean), map[string]string{})
	wantEqual(t, "rules not evaluated after a clean apply", rulesThatAre(clean, "not-evaluated"), nil)

	a.outside("drift")
	drifted := a.run("drift").exits(2).stack()
	rogue := warnings(drifted)
	rule, policy := rogue["aws_security_group.web ingress"], rogue["aws_iam_role.app inline_policy"]
	if len(rogue) != 2 || !strings.Contains(rule, "0.0.0.0/0") || strings.Contains(rule, "443") ||
		!strings.Contains(policy, "rogue") || strings.Contains(policy, "GetObject") {
		t.Errorf("the warnings are not just the rogue rule and the rogue policy: %v", rogue)
	}
	const retention, network, password = "aws_cloudwatch_log_group.app retention_in_days", `aws_cloudwatch_log_group.app tags["Network"]`, "aws_ssm_parameter.password value"
	for _, place := range []string{retention, network, password} {
		if !slices.Contains(verdicts(drifted), place+" masked keeps") {
			t.Errorf("%s is not masked before the apply: %q", place, verdicts(drifted))
		}
	}

	a.Apply()
	masked := map[string]string{retention: "7", password: `"(sensitive)"`}
	absorbed := a.run("drift").exits(0).stack()
	wantEqual(t, "absorbed drift", codeValues(absorbed), masked)
	wantEqual(t, "rules not evaluated", len(rulesThatAre(absorbed, "not-evaluated")), 2)

	masked[network] = `"10.0.0.0/16"`
	settled := a.run("audit", "--deep").exits(0).stack()
	wantEqual(t, "absorbed drift with --deep", codeValues(settled), masked)
	wantEqual(t, "idle rules with --deep", rulesThatAre(settled, "idle"), []string{"aws_cloudwatch_log_group.app"})
}

// Each object has its policy or its rules in one of the usual forms.
const awsPolicies = `
data "aws_iam_policy_document" "read" {
  statement {
    actions   = ["s3:GetObject"] # reading
    resources = ["*"]
  }
}

resource "aws_iam_policy" "document" {
  name   = "document"
  policy = data.aws_iam_policy_document.read.json
}

resource "aws_iam_policy" "heredoc" {
  name   = "heredoc"
  policy = <<-EOT
    {
      "Version": "2012-10-17",
      "Statement": [{ "Effect": "Allow", "Action": ["s3:GetObject"], "Resource": "*" }]
    }
  EOT
}

resource "aws_iam_policy" "file" {
  name   = "file"
  policy = file("${path.module}/policy.json")
}

resource "aws_security_group" "web" {
  name = "web"
  dynamic "ingress" {
    for_each = [{ port = 443, from = ["10.0.0.0/8"] }]
    content {
      from_port   = ingress.value.port
      to_port     = ingress.value.port
      protocol    = "tcp"
      cidr_blocks = ingress.value.from
    }
  }
}
`

const awsHotfixes = `
import boto3, json
iam, ec2 = boto3.client("iam", region_name="us-east-1"), boto3.client("ec2", region_name="us-east-1")
policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": "*"}]}
for own in iam.list_policies(Scope="Local")["Policies"]:
    iam.create_policy_version(PolicyArn=own["Arn"], PolicyDocument=json.dumps(policy), SetAsDefault=True)
ec2.authorize_security_group_ingress(GroupName="web", IpProtocol="tcp", FromPort=8443, ToPort=8443, CidrIp="10.1.0.0/16")
`

func TestLiveAWSAdoptsPoliciesAndRules(t *testing.T) {
	a := newEmulatedAWS(t)
	a.outside("setup")
	a.Write("main.tf", awsPolicies)
	a.Write("policy.json", "{\n  \"Version\": \"2012-10-17\",\n  \"Statement\": [{ \"Effect\": \"Allow\", \"Action\": [\"s3:GetObject\"], \"Resource\": \"*\" }]\n}\n")
	a.Write(".gitignore", ".terraform\n")
	a.Apply()
	commitAll(t, a.Dir, a.Env)
	runIn(t, a.Dir, a.Env, tftest.Tool(t, "moto/python"), "-c", awsHotfixes)

	fix := a.run("fix", "--adopt").exits(0).fix()
	wantEqual(t, "entries", len(fix.Entries), 4)
	gitApply(t, a.Dir, a.Env, fix.Patch)
	wantEqual(t, "lines added and removed", runIn(t, a.Dir, a.Env, "git", "diff", "--numstat"), "3\t3\tmain.tf\n1\t1\tpolicy.json\n")
	a.Run("plan", "-detailed-exitcode")
}
