//go:build unix

package team

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rea-conform/rea/internal/testenv"
)

const (
	readerKey    = "READERKEYID"
	readerSecret = "the-readers-secret"
)

// useWeed points the AWS settings at a SeaweedFS on loopback, which has the empty bucket "team" and ends with the test.
func useWeed(t *testing.T) {
	weed, err := exec.LookPath("weed")
	switch {
	case testing.Short():
		t.Skip("starting an S3 server takes seconds")
	case err != nil && os.Getenv("REA_TEST_REQUIRE_S3") == "1":
		t.Fatalf("REA_TEST_REQUIRE_S3=1 forbids skipping this test: %v", err)
	case err != nil:
		t.Skip("no S3 server is at hand: put SeaweedFS's `weed` on PATH, as .ci/run does")
	}
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "s3.json"), fmt.Appendf(nil, `{"identities": [
		{"name": "writer", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "List", "Write"]},
		{"name": "reader", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Read", "List"]}]}`,
		accessKey, secretKey, readerKey, readerSecret), 0o600))
	flags := []string{"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0"}
	ports := freePorts(t, 8)
	var sockets []string // which it always puts in /tmp
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		flags = append(flags, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
		sockets = append(sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, ports[2*i+1]))
	}
	// The shell ends the server once its input closes, so even a test that is killed leaves none behind.
	server := exec.Command("sh", append([]string{"-c", `"$@" >log 2>&1 & read -r _; kill -9 $!; wait`, "sh", weed}, flags...)...)
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	lifeline, err := server.StdinPipe()
	testenv.Must(t, err)
	testenv.Must(t, server.Start())
	t.Cleanup(func() {
		lifeline.Close()
		_ = server.Wait()
		for _, socket := range sockets {
			os.Remove(socket)
		}
	})
	useService(t, fmt.Sprint("http://127.0.0.1:", ports[0]))

	client, err := newClient()
	testenv.Must(t, err)
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		_, _ = client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("team")})
		// The first object makes the server set up its volumes, and the next may wait 15 idle seconds for that.
		if _, err = client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("team"), Key: aws.String("ready"), Body: strings.NewReader(strings.Repeat("x", 1<<20))}); err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("SeaweedFS did not start: %v\n%s", err, testenv.Content(t, filepath.Join(dir, "log")))
		}
	}
}

func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testenv.Must(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
