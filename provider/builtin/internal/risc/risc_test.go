package risc

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// The bytes are what llvm-mc makes of the assembly.
func TestRefs(t *testing.T) {
	mips := Scanner{MIPS, binary.BigEndian, false}
	mips64el := Scanner{MIPS, binary.LittleEndian, true}
	ppc := Scanner{PowerPC, binary.BigEndian, false}
	ppc64le := Scanner{PowerPC, binary.LittleEndian, true}
	rv32 := Scanner{RISCV, binary.LittleEndian, false}
	rv64 := Scanner{RISCV, binary.LittleEndian, true}
	for _, c := range []struct {
		scanner              Scanner
		assembly, code, want string
	}{
		{mips, "lui $4,0x8001; lw $2,-4($4); sw $2,8($4)", "3c0480018c82fffcac820008", "1004>8000fffc 1008>80010008"},
		{mips, "lui $4,2; move $4,$5; lw $2,0($4)", "3c04000200a020258c820000", ""},
		{mips, "lui $4,2; jal 0x40; addiu $5,$4,1; lw $2,0($4)", "3c0400020c000010248500018c820000", "1004>40 1008>20001"},
		{mips, "beql $2,$3,8; lui $4,2; lw $2,0($4)", "504300023c0400028c820000", "1000>100c"},
		{mips, "bal 4; nop; lui $gp,2; addiu $gp,$gp,4", "04110001000000003c1c0002279c0004", ""},
		{mips64el, "lui $4,2; bnez $2,-8; ld $4,8($4); ld $4,8($4)", "0200043cfeff4014080084dc080084dc", "1004>1000 1008>20008"},
		{ppc, "lis 4,2; lwzu 3,-4(4); lwz 3,8(4)", "3c8000028464fffc80640008", "1004>1fffc"},
		{ppc, "lis 0,2; li 3,4; lis 4,2; mr 4,5; stw 3,0(4)", "3c000002386000043c8000027ca42b7890640000", ""},
		{ppc, "lis 4,2; beqlr; stw 3,4(4); bl .-12; lwz 3,0(4); bcl 20,31,.+4", "3c8000024d820020906400044bfffff580640000429f0005", "1008>20004 100c>1000"},
		{ppc64le, "lis 4,2; lwa 3,8(4); pld 3,16(4),0; b .+8; .long 0; b .+8", "0200803c0a0064e800000004100064e4080000480000000008000048", "1004>20008 1010>1018"},
		{rv64, "auipc a0,1; sd a1,-4(a0); c.li a0,1; ld a1,-4(a0)", "17150000233eb5fe05458335c5ff", "1004>1ffc"},
		{rv64, "c.lui a0,2; c.beqz a1,-2; lw a1,-4(a0); c.jalr a2; lw a1,-4(a0)", "0965fddd8325c5ff02968325c5ff", "1002>1000 1004>1ffc"},
		{rv64, "auipc t1,0xfffff; jalr zero,16(t1); c.addiw a0,1; c.j -10", "17f3ffff670003010525ddbf", "1004>10 100a>1000"},
		{rv32, "c.jal 64; lui a0,0x80000; addi a0,a0,-1000", "812037050080130585c1", "1000>1040 1006>7ffffc18"},
	} {
		code, err := hex.DecodeString(c.code)
		testenv.Must(t, err)
		// Code that is cut short gives the references before the cut.
		for size := range len(code) + 1 {
			var found []string
			for ref := range c.scanner.Refs(code[:size], 0x1000) {
				found = append(found, fmt.Sprintf("%x>%x", ref.From, ref.To))
			}
			if got := strings.Join(found, " "); !strings.HasPrefix(c.want, got) || size == len(code) && got != c.want {
				t.Errorf("%d bytes of %s: got %q, want %q", size, c.assembly, got, c.want)
			}
		}
	}
}

func TestLocalEntry(t *testing.T) {
	s := Scanner{PowerPC, binary.BigEndian, true}
	code := []byte{0x3c, 0x4c, 0, 2, 0x38, 0x42, 0x80, 0, 0x60, 0, 0, 0} // addis r2,r12,2; addi r2,r2,-0x8000; nop
	if !s.IsLocalEntry(0x1008, 0x1000, code) || s.IsLocalEntry(0x1004, 0x1000, code) || s.IsLocalEntry(0x100c, 0x1004, code[4:]) {
		t.Error("the local entry is not just the one after the two instructions that set r2")
	}
}
