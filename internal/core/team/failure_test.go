package team

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestServerThatHangs(t *testing.T) {
	for name, begin := range map[string]func(http.ResponseWriter){
		"at once": func(http.ResponseWriter) {},
		"halfway": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "200000")
			_, _ = w.Write(make([]byte, 100000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					begin(w)
				}
				<-r.Context().Done()
			})
			for verb, use := range map[string]func(*machine) bool{
				"read":     func(m *machine) bool { return m.fetch("key") != nil },
				"write to": func(m *machine) bool { return m.share("key", noise(0, 1<<20)) },
			} {
				m := newMachine(t, "s3://team", "1")
				m.team.pace.readPatience, m.team.pace.writePatience = 200*time.Millisecond, 200*time.Millisecond
				if use(m) || !m.team.resting() {
					t.Errorf("%s succeeded, or would be tried again at once", verb)
				}
				m.said("cannot " + verb + " the team store s3://team (it is too slow, or does not answer)")
			}
		})
	}
}

func TestServerThatFails(t *testing.T) {
	quoting := func(status int, code string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.Header.Get("Authorization"))
		}
	}
	for phrase, handler := range map[string]http.HandlerFunc{
		"it answered 500":    quoting(500, accessKey),
		"s3:ListBucket":      quoting(403, "AccessDenied"),
		"token is wrong":     quoting(400, "ExpiredToken"),
		"set AWS_REGION":     quoting(400, "AuthorizationHeaderMalformed"),
		"connection was cut": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") },
		"limit of 16 MB":     func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 17<<20)) }, // with no length
	} {
		t.Run(phrase, func(t *testing.T) {
			serve(t, handler)
			m := newMachine(t, "s3://team", "")
			for range 2 {
				if m.fetch("key") != nil {
					t.Error("there was a hit")
				}
			}
			m.said(phrase)
		})
	}
}

func TestServerThatIsDownOrUnknown(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	useService(t, strings.Replace(server.URL, "//", "//user:a-password@", 1))
	for _, phrase := range []string{"certificate is not trusted", "refused"} {
		m := newMachine(t, "s3://team", "")
		m.fetch("key")
		m.said(phrase, "a-password")
		server.Close()
	}
}

func TestNoMetadataServiceIsAsked(t *testing.T) {
	const role = "[default]\nrole_arn = arn:aws:iam::123456789012:role/r\ncredential_source = "
	for name, c := range map[string]struct {
		container      bool
		config, phrase string
	}{
		"instance":            {},
		"container":           {container: true},
		"automatic defaults":  {config: "[default]\ndefaults_mode = auto\n"},
		"role of an instance": {config: role + "Ec2InstanceMetadata\n", phrase: "gave no credentials"},
		"role of a container": {true, role + "EcsContainer\n", "gave no credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			// This one server plays the metadata services too.
			endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasPrefix(r.URL.Path, "/team/") || r.Header.Get("Authorization") != "" {
					t.Errorf("there was a request for %s, with the authorization %q", r.URL, r.Header.Get("Authorization"))
				}
				w.WriteHeader(http.StatusNotFound)
			})
			if unsetenv(t, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"); c.container {
				t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", endpoint+"/container")
			}
			testenv.Must(t, os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(c.config), 0o600))
			m := newMachine(t, "s3://team", "")
			m.fetch("key")
			m.said(c.phrase)
		})
	}
}

func TestBadSettingsAreNamedAndNotQuoted(t *testing.T) {
	for _, address := range []string{"bucket", "https://id:secret@host/b", "s3://id:secret@bucket", "s3://id:se/cret@bucket", "s3://b/p?key=secret", "s3://", "file://relative", "file:///100%"} {
		_, err := Open(func(name string) string { return map[string]string{Variable: address}[name] }, nil)
		if !fault.Is(err, fault.ConfigurationInvalid) || strings.Contains(err.Error(), "cret") {
			t.Errorf("%s gave %v", address, err)
		}
	}
	serve(t, http.NotFound)
	t.Setenv("AWS_PROFILE", "mistyped")
	m := newMachine(t, "s3://team", "")
	m.fetch("key")
	m.said("the AWS profile does not exist")
}

// paced is a backend that takes its time, on synctest's clock.
type paced struct {
	backend
	ctx      context.Context
	delay    time.Duration // before the first byte
	rate     int           // bytes a second
	left     int
	requests atomic.Int32
}

func (p *paced) wait(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}

func (p *paced) open(ctx context.Context, _ string) (io.ReadCloser, int64, error) {
	p.requests.Add(1)
	reply := &paced{ctx: ctx, rate: p.rate, left: p.left}
	return io.NopCloser(reply), int64(p.left), reply.wait(p.delay)
}

func (p *paced) Read(into []byte) (int, error) {
	n := min(len(into), p.left, p.rate)
	if n == 0 {
		return 0, io.EOF
	}
	p.left -= n
	return n, p.wait(time.Duration(n) * time.Second / time.Duration(p.rate))
}

func TestWaitsAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		service        *paced
		downloads, hit int
		wait           time.Duration
	}{
		"silent":                    {&paced{delay: time.Hour}, 100, 0, 5 * time.Second},
		"a trickle":                 {&paced{rate: 100, left: 1 << 20}, 100, 0, 6 * time.Second},
		"slow to begin, every time": {&paced{delay: 3 * time.Second}, 100, 2, 6 * time.Second},
		"far away":                  {&paced{delay: 300 * time.Millisecond}, 100, 100, 30 * time.Second},
		"a large object, steadily":  {&paced{rate: 256 << 10, left: 8 << 20}, 2, 2, 64 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lines := 0
				s := &Store{backend: c.service, pace: usualPace, warn: func(string) { lines++ }}
				began, hit := time.Now(), 0
				for range c.downloads {
					if s.Download(t.Context(), "name", io.Discard, 1<<30) {
						hit++
					}
				}
				if waited := time.Since(began); hit != c.hit || waited > c.wait || lines != min(1, c.downloads-c.hit) {
					t.Errorf("%d hits and %d lines after %v", hit, lines, waited)
				}
				time.Sleep(usualPace.rest)
				before := c.service.requests.Load()
				if s.Download(t.Context(), "name", io.Discard, 1<<30); c.service.requests.Load() == before {
					t.Error("the store was never tried again")
				}
			})
		})
	}
}

func TestInterruptionEndsAWaitInSilence(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	m := newMachine(t, "s3://team", "")
	if m.Fetch(ctx, store.Programs, "key") || m.team.resting() {
		t.Error("an interruption counted as a hit, or against the store")
	}
	m.said("")
}
