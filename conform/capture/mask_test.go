package capture

import (
	"testing"

	"github.com/rea-conform/rea/core/canon"
)

func TestMasksCoverPathsOutsideTheHashAlone(t *testing.T) {
	for before, want := range map[string]string{
		`{"message":"Cannot read /srv/a b/app.","path":"/srv/a b/app"}`:  `{"message":"Cannot read $DIR1/app.","path":"$DIR1/app"}`,
		`{"detail":"21 (/opt/jdk/bin/java)"}`:                            `{"detail":"21 ($DIR1/java)"}`,
		`{"message":"See /users/ann/x and /users/anna/y"}`:               `{"message":"See $HOME/x and $DIR1/y"}`,
		`{"cwd":"/users/ann","uri":"file:///users/ann/x"}`:               `{"cwd":"$HOME","uri":"file://$HOME/x"}`,
		`{"log":"at C:\\Users\\ann\\g.log","path":"D:\\my work\\a.exe"}`: `{"log":"at $DIR2/g.log","path":"$DIR1/a.exe"}`,
		`{"method":"tools/call","see":"https://example.org/a/b"}`:        `{"method":"tools/call","see":"https://example.org/a/b"}`,

		`{"params":{"arguments":{"pattern":"/users/ann/x"},"name":"search_strings"}}`:                    `{"params":{"arguments":{"pattern":"/users/ann/x"},"name":"search_strings"}}`,
		`{"evidence_id":"e","normalized_result":"/users/ann/x","subject":{"local_path":"/users/ann/x"}}`: `{"evidence_id":"e","normalized_result":"/users/ann/x","subject":{"local_path":"$HOME/x"}}`,
		`{"result":{"content":[{"text":"{\"evidence_id\":\"e\",\"result\":\"/users/ann/x\"}"}]}}`:        `{"result":{"content":[{"text":"{\"evidence_id\":\"e\",\"result\":\"/users/ann/x\"}"}]}}`,
	} {
		m := &masks{labels: map[string]string{}}
		m.add("/users/ann", "$HOME")
		if got := m.message(canon.Value(before)).String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
