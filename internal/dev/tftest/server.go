package tftest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Tool returns the path of something in .tools that only some make targets install.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(filepath.Join(toolsDir, name))
	if err != nil {
		t.Fatalf("%v: run this test through make, which installs it", err)
	}
	return path
}

// FreePort returns a port of 127.0.0.1 that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	must(t, err)
	return port
}

// Serve runs a server until the test ends, and returns once ready succeeds.
func Serve(t testing.TB, server *exec.Cmd, ready func() error) {
	t.Helper()
	must(t, server.Start())
	t.Cleanup(func() {
		defer time.AfterFunc(10*time.Second, func() { _ = server.Process.Kill() }).Stop()
		_ = server.Process.Signal(os.Interrupt) // it may have ended already
		_ = server.Wait()
	})
	err := ready()
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); err = ready() {
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		t.Fatalf("%s did not start: %v", server.Path, err)
	}
}

// Listen is [Serve] for a server that is ready once its port is open. It returns its URL.
func Listen(t testing.TB, server *exec.Cmd, port string) string {
	t.Helper()
	Serve(t, server, func() error {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return "http://127.0.0.1:" + port
}

// Moto runs the emulator of AWS until the test ends, and returns its URL.
func Moto(t testing.TB, env []string) string {
	t.Helper()
	port := FreePort(t)
	server := exec.Command(Tool(t, "moto/moto_server"), "-H", "127.0.0.1", "-p", port)
	server.Env = env
	return Listen(t, server, port)
}
