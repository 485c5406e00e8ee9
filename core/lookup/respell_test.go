package lookup

import "testing"

func TestRespellFindsWhatOtherToolsPrint(t *testing.T) {
	known := []string{"puts", "_start_here", "ns::f", "_ZN2ns1fEi", "_ZN2ns1fEPKc", "__ZN1AC2Ev", "__ZN1AC1Ev"}
	for given, want := range map[string]string{
		"puts@plt": "puts", "puts@@GLIBC_2.2.5": "puts", "start_here": "_start_here",
		"ns::f(int)": "_ZN2ns1fEi", "ns::f(char const *)": "_ZN2ns1fEPKc", "A::A()": "__ZN1AC1Ev",
		"ns::f(long)": "", "@plt": "", "put": "",
	} {
		if got, ok := Respell(given, known); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %t; want %q", given, got, ok, want)
		}
	}
}
