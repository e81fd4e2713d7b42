//go:build integration && linux

package kubernetes

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"envcheck/test/integration/internal/scene"
)

const kubeconfig = `{apiVersion: v1, kind: Config, current-context: test,
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}],
users: [{name: test, user: {token: %s}}],
contexts: [{name: test, context: {cluster: test, user: test}}]}`

// startAPIServer starts etcd and kube-apiserver on loopback, and points kubectl at them. There is no kubelet.
func startAPIServer(t *testing.T) {
	t.Helper()
	t.Setenv("PATH", scene.Path(".tools", "kubernetes", "bin")+":"+os.Getenv("PATH"))
	for _, program := range []string{"etcd", "kube-apiserver", "kubectl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%v: run test/integration/setup kubernetes", err)
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	dir, token, ports := t.TempDir(), rand.Text(), freePorts(t, 3)
	scene.Write(t, dir+"/accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	scene.Write(t, dir+"/tokens.csv", token+",test,1,system:masters\n")
	scene.Write(t, dir+"/kubeconfig", fmt.Sprintf(kubeconfig, ports[2], token))
	t.Setenv("KUBECONFIG", dir+"/kubeconfig")
	t.Setenv("KUBECACHEDIR", dir+"/cache")

	etcd, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	for _, server := range []*exec.Cmd{
		exec.Command("etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
			"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer),
		exec.Command("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=.", "--token-auth-file=tokens.csv",
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2], "--endpoint-reconciler-type=none",
			"--service-account-issuer=https://kubernetes.example.org", "--service-account-key-file=accounts.key",
			"--service-account-signing-key-file=accounts.key", "--service-cluster-ip-range=192.0.2.0/24",
			"--disable-admission-plugins=ServiceAccount"), // no controller makes the default account
	} {
		server.Dir = dir
		if err := scene.Serve(t, server); err != nil {
			t.Fatal(err)
		}
	}
	scene.Await(t, "the API server", func() bool {
		if _, err := os.Stat(dir + "/apiserver.crt"); err != nil {
			return false
		}
		_, code := kubectl(t, "", "get", "namespace", "default")
		return code == 0
	})
}

func freePorts(t *testing.T, count int) (ports []string) {
	t.Helper()
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func kubectl(t *testing.T, stdin string, args ...string) (output string, code int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "kubectl", append(args, "--request-timeout=30s")...)
	cmd.Stdin = strings.NewReader(stdin)
	return scene.Run(t, cmd)
}

func create(t *testing.T, manifest string, flags ...string) (output string, code int) {
	t.Helper()
	return kubectl(t, manifest, append([]string{"create", "--validate=strict", "--warnings-as-errors", "--filename=-"}, flags...)...)
}
