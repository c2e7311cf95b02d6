package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

// emulator is moto behind a proxy that counts its calls.
type emulator struct {
	endpoint string
	calls    atomic.Int64
	stop     func()
}

// onMoto starts an emulator of AWS, and returns a bench whose commands reach nothing else. The
// provider comes from a mirror on disk, so init downloads nothing.
func (b *bench) onMoto() (*bench, *emulator) {
	tools, moto := filepath.Dir(b.dir), &emulator{}
	address, stop := startMoto(filepath.Join(tools, "moto", "moto_server"))
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		moto.calls.Add(1)
		relay.ServeHTTP(w, r)
	}))
	moto.endpoint, moto.stop = proxy.URL, func() { proxy.Close(); stop() }
	b.write("aws.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(tools, "aws-mirror")))
	onAWS := *b
	onAWS.env = slices.Concat(b.env, []string{
		"TF_CLI_CONFIG_FILE=" + b.path("aws.tfrc"), "AWS_ENDPOINT_URL=" + moto.endpoint, "AWS_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"HTTP_PROXY=" + moto.endpoint, "HTTPS_PROXY=" + moto.endpoint, "NO_PROXY=127.0.0.1",
	})
	return &onAWS, moto
}

func startMoto(program string) (address string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	address = listener.Addr().String()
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
	return address, func() { check(input.Close()) }
}
