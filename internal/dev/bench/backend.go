package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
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

// backend reads a state with 1,000 versions from an emulator of S3.
func (b *bench) backend() {
	onAWS, moto := b.onMoto()
	defer moto.stop()
	endpoint := moto.endpoint
	b.write("remote/main.tf", awsStack)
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
