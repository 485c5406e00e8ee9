package ops

import "testing"

// A command reads the parameter type of one row, and help or a server reads them all.
func BenchmarkReadParams(b *testing.B) {
	b.Run("one", func(b *testing.B) {
		for b.Loop() {
			paramsOf(findRow(AnalyzeFunction).paramsType)
		}
	})
	b.Run("all", func(b *testing.B) {
		for b.Loop() {
			for r := range rows {
				paramsOf(r.paramsType)
			}
		}
	})
}
