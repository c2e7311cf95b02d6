//go:build backends && unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// twoWorkspaces applies a stack to its default workspace and to "blue". Its
// backend is given only at init, so that the stub has to be kept.
func twoWorkspaces(t *testing.T, bin tftest.Binary, backend, config string, env ...string) *tftest.Stack {
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": fmt.Sprintf(`terraform {
  backend %q {}
}
resource "terraform_data" "a" { input = terraform.workspace }`, backend)})
	s.Env = append(s.Env, env...)
	s.Run("init", "-backend-config="+config)
	s.Run("apply", "-auto-approve")
	s.Run("workspace", "new", "blue")
	s.Run("apply", "-auto-approve")
	return s
}

// readEveryWay reads both workspaces with the stack's own init, with a stale one and with none.
func readEveryWay(t *testing.T, bin tftest.Binary, s *tftest.Stack, config string) {
	read := func(args ...string) {
		t.Helper()
		stacks := live(t, bin, s, "audit", append(args, "--all-workspaces")...).exits(0).report().Stacks
		wantEqual(t, "workspaces", len(stacks), 2)
		for _, stack := range stacks {
			wantEqual(t, "objects in "+stack.Workspace, stack.State.Counts.Managed, 1)
		}
	}
	read()
	s.Write("child/main.tf", "")
	s.Write("child.tf", `module "child" { source = "./child" }`)
	read()
	s.Remove(".terraform")
	read("--backend-config", config)
	live(t, bin, s, "drift", "--backend-config", config, "--workspace", "bleu").exits(1).complains("does not exist")
}

// startPostgres returns a function that runs SQL as the superuser, and the server's port.
func startPostgres(t *testing.T) (sql func(string) (string, error), port string) {
	dir, err := os.MkdirTemp("", "pg") // t.TempDir is closed to other users
	succeed(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(tftest.Tool(t, "postgres/"+name), args...)
		cmd.Dir, cmd.Env = dir, []string{"PGDATA=" + dir, "PGHOST=127.0.0.1", "PGPORT=" + port, "PGUSER=admin"}
		if os.Getuid() == 0 { // which PostgreSQL refuses
			const nobody = 65534
			succeed(t, os.Chown(dir, nobody, nobody))
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	port = tftest.FreePort(t)
	sql = func(query string) (string, error) {
		out, err := command("psql", "-XAtc", query, "postgres").Output()
		return strings.TrimSpace(string(out)), err
	}
	succeed(t, command("initdb", "-U", "admin", "-A", "trust", "--no-sync").Run())
	tftest.Serve(t, command("postgres", "-h", "127.0.0.1", "-k", dir), func() error {
		_, err := sql("CREATE ROLE reader LOGIN IN ROLE pg_read_all_data")
		return err
	})
	return sql, port
}

func TestBackendPostgres(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		sql, port := startPostgres(t)
		s := twoWorkspaces(t, bin, "pg", "schema_name=shop", "PGHOST=127.0.0.1", "PGPORT="+port, "PGUSER=admin", "PGDATABASE=postgres", "PGSSLMODE=disable")
		live(t, bin, s, "drift", "--backend-config", "schema_name=mistyped", "--workspace", "default").exits(1).complains("no state")
		made, err := sql("SELECT count(*) FROM pg_namespace WHERE nspname = 'mistyped'")
		succeed(t, err)
		wantEqual(t, "schemas made", made, "0")
		s.Env = append(s.Env, "PGUSER=reader")
		readEveryWay(t, bin, s, "schema_name=shop")
	})
}

// startConsul returns the address of a proxy for a new server, and the count of the writes that pass it.
func startConsul(t *testing.T) (address string, writes *atomic.Int64) {
	port := tftest.FreePort(t)
	server := &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
	settings := fmt.Sprintf("disable_update_check = true\nports { http = %s, server = %s, serf_lan = %s, serf_wan = -1, dns = -1, grpc = -1 }",
		port, tftest.FreePort(t), tftest.FreePort(t))
	tftest.Serve(t, exec.Command(tftest.Tool(t, "bin/consul"), "agent", "-dev", "-bind", "127.0.0.1", "-hcl", settings), func() error {
		answer, err := http.Get(server.String() + "/v1/health/state/passing")
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		if checks, _ := io.ReadAll(answer.Body); !strings.Contains(string(checks), "serfHealth") {
			return errors.New("it cannot make sessions yet")
		}
		return nil
	})
	writes = new(atomic.Int64)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(server); r.In.Method != http.MethodGet {
			writes.Add(1)
		}
	}})
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String(), writes
}

func TestBackendConsul(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		address, writes := startConsul(t)
		s := twoWorkspaces(t, bin, "consul", "path=shop", "CONSUL_HTTP_ADDR="+address)
		writes.Store(0)
		readEveryWay(t, bin, s, "path=shop")
		wantEqual(t, "writes", writes.Load(), 0)
		live(t, bin, s, "drift", "--backend-config", "path=shop", "--lock").exits(0)
		wantEqual(t, "locked when asked", writes.Load() > 0, true)
	})
}
