package match

import (
	"cmp"
	"fmt"
	"slices"
)

// editedTable is writable memory whose address is taken, and whose initial values differ.
type editedTable struct {
	move
	offsets []uint64 // of the words that differ
}

const wordSize = 4

// access is an address in writable memory that an instruction reads or writes, with the size of the initial value that it reads.
type access struct {
	address uint64
	loaded  int
}

// writable lists what a build's code does with writable memory: the addresses that it takes, and its accesses in order.
func writable(b *Build) (taken map[uint64]bool, accesses []access) {
	taken, loaded := map[uint64]bool{}, map[uint64]int{}
	for i := range b.Functions {
		for _, ref := range b.Functions[i].Refs {
			if ref.Kind == Variable && ref.Bound {
				taken[ref.Target] = true
			} else if ref.Kind == Variable {
				loaded[ref.Target] = max(loaded[ref.Target], int(ref.Loaded))
			}
		}
	}
	for address, size := range loaded {
		accesses = append(accesses, access{address, size})
	}
	slices.SortFunc(accesses, func(a, b access) int { return cmp.Compare(a.address, b.address) })
	return taken, accesses
}

// compareTables compares the initial values behind each address in writable memory that both builds take.
func (c *Comparison) compareTables() {
	if c.Old.Memory == nil || c.New.Memory == nil {
		return
	}
	c.edited = map[uint64]editedTable{}
	oldTaken, olds := writable(c.Old)
	newTaken, news := writable(c.New)
	for m, same := range c.moves {
		if !same || !oldTaken[m.from] || !newTaken[m.to] {
			continue
		}
		if a, b := c.tables(m, accessesFrom(olds, m.from), accessesFrom(news, m.to)); !slices.Equal(a, b) && (c.Old.hasSize(m.from) && c.New.hasSize(m.to) || c.isEdit(a, b)) {
			c.edited[m.from] = editedTable{m, differingWords(a, b)}
		}
	}
}

func accessesFrom(accesses []access, address uint64) []access {
	i, _ := slices.BinarySearchFunc(accesses, address, func(a access, address uint64) int { return cmp.Compare(a.address, address) })
	return accesses[i:]
}

// tables returns the part of a table that both builds have. Nothing says where it ends, so an address that
// an instruction accesses is taken for an element only if it moved with the table. What an instruction reads is blanked,
// because it may be a variable of its own, and shows in that function anyway.
func (c *Comparison) tables(m move, olds, news []access) (a, b []byte) {
	older, oldSize := c.Old.Memory.Initial(m.from)
	newer, newSize := c.New.Memory.Initial(m.to)
	size := min(oldSize, newSize, (max(len(older), len(newer))+wordSize-1)&^(wordSize-1))
	a, b = make([]byte, size), make([]byte, size)
	copy(a, older)
	copy(b, newer)
	offset := func(accesses []access, i int, start uint64) int {
		if i == len(accesses) {
			return size
		}
		return int(min(accesses[i].address-start, uint64(size)))
	}
	for i := 0; ; i++ {
		at, newAt := offset(olds, i, m.from), offset(news, i, m.to)
		if at != newAt || at == size || c.pairing.older.variableID(olds[i].address) != c.pairing.newer.variableID(news[i].address) {
			return a[:min(at, newAt)], b[:min(at, newAt)]
		}
		end := min(size, at+max(olds[i].loaded, news[i].loaded))
		clear(a[at:end])
		clear(b[at:end])
	}
}

// hasSize reports whether a symbol says where the variable at an address ends.
func (b *Build) hasSize(address uint64) bool {
	i, found := slices.BinarySearchFunc(b.Variables, address, func(v NamedVariable, address uint64) int { return cmp.Compare(v.Address, address) })
	return found && b.Variables[i].Size > 0
}

// isEdit tells an edit from a linker putting other data, which nothing refers to, after the table. Linking only
// moves bytes, so an edit must make a value rarer or commoner in all of the memory.
func (c *Comparison) isEdit(a, b []byte) bool {
	var balance [256]int
	for i := range a {
		balance[a[i]]--
		balance[b[i]]++
	}
	for value := 1; value < len(balance); value++ {
		if balance[value]*(c.New.Memory.Count(byte(value))-c.Old.Memory.Count(byte(value))) > 0 {
			return true
		}
	}
	return false
}

func differingWords(a, b []byte) (offsets []uint64) {
	for i := range a {
		if a[i] != b[i] {
			offsets = append(offsets, uint64(i-i%wordSize))
		}
	}
	return slices.Compact(offsets)
}

// editedTables lists the writable tables whose addresses both functions take, and whose initial values differ.
func (c *Comparison) editedTables(a, b *Function) (tables []editedTable) {
	if len(c.edited) == 0 {
		return nil
	}
	var news map[uint64]Ref
	for _, x := range a.Refs {
		table, edited := c.edited[x.Target]
		if !edited || x.Kind != Variable || !x.Bound {
			continue
		}
		if news == nil {
			news = dataOf(b)
		}
		if _, shared := news[table.to]; shared {
			tables = append(tables, table)
			delete(news, table.to)
		}
	}
	return tables
}

// InitialValues returns lines to put after the old and the new code of a pair, since neither shows what is in a writable table.
func (c *Comparison) InitialValues(row Row) (before, after string) {
	const most = 16 // of each table
	for _, table := range c.editedTables(&c.Old.Functions[row.Old], &c.New.Functions[row.New]) {
		for _, offset := range table.offsets[:min(len(table.offsets), most)] {
			line := func(value string) string {
				if value == "" {
					return ""
				}
				return fmt.Sprintf("\n// The data at %#x + %#x is initially %s", table.from, offset, value)
			}
			before, after = before+line(c.Old.Memory.Spell(table.from+offset)), after+line(c.New.Memory.Spell(table.to+offset))
		}
		if len(table.offsets) > most {
			after += fmt.Sprintf("\n// Further words that differ: %d", len(table.offsets)-most)
		}
	}
	return before, after
}
