package livetest

import (
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/target"
)

// Ghidra 12.1 returns this warning with the pseudocode, and 12.2 only logs it.
func TestDecompilerWarningIsALimitation(t *testing.T) {
	t.Parallel()
	const jumpsIntoATable = `
__attribute__((section(".text"))) const unsigned char table[16] = {0x90, 0x90, 0x90, 0x90, 0x89, 0x07, 0xeb, 0xfc};
__asm__(".set inside, table + 4\n .globl inside, start\n .type start, @function\n"
	"start: xor %eax, %eax\n"
	"1: movzbl table(%rip), %ecx\n lea table(%rip), %r8\n mov %r8, (%rsi)\n"
	"2: add (%rdi), %eax\n mov %eax, (%rdx)\n cmp $5, %eax\n je inside\n dec %ecx\n jne 2b\n"
	"mov %eax, 8(%rdx)\n cmp $9, %eax\n je inside\n mov %eax, 16(%rdx)\n cmp $99, %eax\n jne 1b\n ret\n");`
	p := private(t, build(t, "program.c", jumpsIntoATable, "-target", "x86_64-linux-gnu", "-static", "-g", "-Wl,-e,start"), target.Options{}, nil)
	contains(t, strings.Join(p.dossier(t, "start").Limitations, "\n"), "reported: WARNING: Codelabel inside overlaps object: table")
}
