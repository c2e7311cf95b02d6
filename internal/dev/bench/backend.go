package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const awsStack = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
  backend "s3" {
    bucket         = "bench"
    key            = "app.tfstate"
    region         = "us-east-1"
    use_path_style = true
    use_lockfile   = true
  }
}
`

// backend reads a state with 1,000 versions from an emulator of S3. The provider
// comes from a mirror on disk, so init downloads nothing.
func (b *bench) backend() {
	tools := filepath.Dir(b.dir)
	endpoint, stop := startMoto(filepath.Join(tools, "moto", "moto_server"))
	defer stop()
	b.write("aws.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(tools, "aws-mirror")))
	b.write("remote/main.tf", awsStack)
	onAWS := *b
	onAWS.env = slices.Concat(b.env, []string{
		"TF_CLI_CONFIG_FILE=" + b.path("aws.tfrc"), "AWS_ENDPOINT_URL=" + endpoint, "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
	})
	b.writeState("remote.tfstate", 1, ordinary(100, 1))
	state, err := os.ReadFile(b.path("remote.tfstate"))
	check(err)
	put(endpoint+"/bench", nil)
	put(endpoint+"/bench?versioning", []byte("<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"))
	for version := range 1000 {
		put(endpoint+"/bench/app.tfstate", bytes.Replace(state, []byte(`"serial": 1`), fmt.Append(nil, `"serial": `, version+1), 1))
	}
	onAWS.once("remote", "terraform init && rm -r .terraform") // for the lock file
	onAWS.against(fmt.Sprintf("A fresh clone with the AWS provider, and a state of 100 instances (%d kB) in S3", len(state)/1000), "remote",
		"terraform init && terraform state pull && rm -r .terraform", "tfstrata state", "tfstrata timeline --backend", "tfstrata timeline --backend --last 0")
}

func startMoto(program string) (endpoint string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	address := listener.Addr().String()
	check(listener.Close())
	host, port, _ := net.SplitHostPort(address)
	// It ends with its input, so also where the benchmark fails.
	server := exec.Command("sh", "-c", `"$0" "$@" & read -r _; kill $!`, program, "-H", host, "-p", port)
	input, err := server.StdinPipe()
	check(err)
	check(server.Start())
	for range 600 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return "http://" + address, func() { check(input.Close()) }
}

func put(address string, content []byte) {
	request, err := http.NewRequest(http.MethodPut, address, bytes.NewReader(content))
	check(err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260310/us-east-1/s3/aws4_request")
	answer, err := http.DefaultClient.Do(request)
	check(err)
	if answer.Body.Close(); answer.StatusCode != http.StatusOK {
		check(fmt.Errorf("PUT %s: %s", address, answer.Status))
	}
}
