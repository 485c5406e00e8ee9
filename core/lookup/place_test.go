package lookup

import "testing"

func TestAFileNamedMainDoesNotHideItsFunction(t *testing.T) {
	for text, want := range map[string]string{
		"main+0x1c": "main+0x1c", "./main+0x1170": "+0x1170", "./main(+0x1170)": "+0x1170", "./main(main+0x1c)": "main+0x1c",
	} {
		if got := WithoutFile(text, "main"); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
