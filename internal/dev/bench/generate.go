package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

type resource struct {
	Module    string     `json:"module,omitempty"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key           *int           `json:"index_key,omitempty"`
	SchemaVersion int            `json:"schema_version"`
	Attributes    map[string]any `json:"attributes"`
	Dependencies  []string       `json:"dependencies,omitempty"`
}

// writeState writes a state as Terraform lays it out, unless it is there already.
// It goes an instance at a time, since a child's peak memory starts at its parent's.
func (b *bench) writeState(name string, serial int, resources iter.Seq2[resource, iter.Seq[instance]]) {
	if b.has(name) {
		return
	}
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	file, err := os.Create(b.path(name) + ".new")
	check(err)
	w := bufio.NewWriter(file)
	fmt.Fprintf(w, "{\n  \"version\": 4,\n  \"terraform_version\": \"1.15.5\",\n  \"serial\": %d,\n  \"lineage\": \"bench\",\n  \"outputs\": {},\n  \"resources\": [", serial)
	comma := ""
	for r, instances := range resources {
		head, err := json.MarshalIndent(r, "    ", "  ")
		check(err)
		fmt.Fprintf(w, "%s\n    %s[", comma, head[:len(head)-len("null\n    }")])
		comma = ""
		for i := range instances {
			text, err := json.MarshalIndent(i, "        ", "  ")
			check(err)
			fmt.Fprintf(w, "%s\n        %s", comma, text)
			comma = ","
		}
		fmt.Fprint(w, "\n      ]\n    }")
	}
	fmt.Fprint(w, "\n  ]\n}\n")
	check(w.Flush())
	check(file.Close())
	check(os.Rename(file.Name(), b.path(name)))
}

func server(module, name string) resource {
	return resource{Module: module, Mode: "managed", Type: "aws_instance", Name: name, Provider: `provider["registry.terraform.io/hashicorp/aws"]`}
}

// counted yields n instances with the attributes of a cloud's virtual machine,
// numbered from first. In a later snapshot one in a hundred has changed.
func counted(first, n, serial int, dependencies []string) iter.Seq[instance] {
	return func(yield func(instance) bool) {
		for key := range n {
			if !yield(instance{Key: &key, Attributes: machine(first+key, serial), Dependencies: dependencies}) {
				return
			}
		}
	}
}

func machine(n, serial int) map[string]any {
	id, size := fmt.Sprintf("i-%017x", n*7919), "m5.large"
	if serial > 1 && n%100 == 0 {
		size = "m5.xlarge"
	}
	tags := map[string]any{"Name": fmt.Sprint("server-", n), "Environment": "production", "Team": "platform", "CostCentre": "4711"}
	return map[string]any{
		"id": id, "arn": "arn:aws:ec2:eu-west-1:123456789012:instance/" + id, "ami": "ami-0123456789abcdef0", "instance_type": size,
		"availability_zone": "eu-west-1a", "subnet_id": fmt.Sprintf("subnet-%017x", n/500), "monitoring": false, "ebs_optimized": true,
		"private_ip": fmt.Sprintf("10.%d.%d.%d", n>>16, n>>8&255, n&255), "private_dns": fmt.Sprintf("ip-%d.eu-west-1.compute.internal", n),
		"public_ip": "", "key_name": nil, "tenancy": "default", "cpu_core_count": 2, "tags": tags, "tags_all": tags,
		"vpc_security_group_ids": []any{"sg-0123456789abcdef0", "sg-0fedcba9876543210"},
		"metadata_options":       []any{map[string]any{"http_endpoint": "enabled", "http_put_response_hop_limit": 2, "http_tokens": "required"}},
		"root_block_device": []any{map[string]any{
			"device_name": "/dev/xvda", "encrypted": true, "iops": 3000, "volume_id": fmt.Sprintf("vol-%017x", n), "volume_size": 50, "volume_type": "gp3",
		}},
	}
}

// ordinary yields modules of ten resources of ten instances, in which each
// resource depends on up to three before it.
func ordinary(instances, serial int) iter.Seq2[resource, iter.Seq[instance]] {
	return func(yield func(resource, iter.Seq[instance]) bool) {
		for n := range instances / 10 {
			module := fmt.Sprint("module.m", n/10)
			var dependencies []string
			for earlier := range min(n%10, 3) {
				dependencies = append(dependencies, fmt.Sprint(module, ".aws_instance.r", earlier))
			}
			if !yield(server(module, fmt.Sprint("r", n%10)), counted(n*10, 10, serial, dependencies)) {
				return
			}
		}
	}
}

// chain yields resources of the given size, each with all before it as dependencies.
func chain(length, size int) iter.Seq2[resource, iter.Seq[instance]] {
	return func(yield func(resource, iter.Seq[instance]) bool) {
		var earlier []string
		for n := range length {
			if !yield(server("", fmt.Sprint("r", n)), counted(n*size, size, 1, earlier)) {
				return
			}
			earlier = append(earlier, fmt.Sprint("aws_instance.r", n))
		}
	}
}
