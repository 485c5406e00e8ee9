package workflow

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/result"
)

// instruction is a line of a provider's assembly, taken apart by the references that the provider reports.
type instruction struct {
	address uint64
	// text has a hole in place of each number that is an address, or part of one.
	text    string
	targets []result.Edge
}

// hole marks where an instruction's text had an address.
const hole = "\x00"

var numberInOperand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#?-?\b(?:0x[0-9a-fA-F]+|\d+)\b`) })

// readInstructions takes apart lines of the form "address: mnemonic operands", for any processor.
func readInstructions(lines []string, outgoing []result.Edge) (instructions []instruction) {
	edges := map[string][]result.Edge{}
	var data []uint64
	for _, edge := range outgoing {
		if to, err := result.ParseAddress(edge.TargetAddress); err == nil && (to.Space == "" || edge.Kind.External || edge.TargetProcedure != nil) {
			edges[edge.SourceAddress], data = append(edges[edge.SourceAddress], edge), append(data, to.Offset)
		}
	}
	slices.Sort(data)
	for _, line := range lines {
		at, text, _ := strings.Cut(line, ": ")
		if address, err := result.ParseAddress(at); err == nil {
			in := instruction{address.Offset, strings.ReplaceAll(text, hole, ""), edges[at]}
			in.punch(data)
			instructions = append(instructions, in)
		}
	}
	return instructions
}

// punch makes the holes. Data holds, in order, every address that the function refers to.
func (in *instruction) punch(data []uint64) {
	mnemonic, operands, _ := strings.Cut(in.text, " ")
	spelled := false
	operands = numberInOperand().ReplaceAllStringFunc(operands, func(word string) string {
		number, _ := strconv.ParseUint(strings.TrimLeft(word, "#-"), 0, 64)
		if isUpperPart(strings.ToLower(strings.TrimPrefix(mnemonic, "_")), operands, number, data) ||
			slices.ContainsFunc(in.targets, func(e result.Edge) bool { return e.TargetAddress == result.FormatAddress(number) }) {
			spelled = true
			return hole
		}
		return word
	})
	if !spelled && slices.ContainsFunc(in.targets, func(e result.Edge) bool { return !e.Kind.Flow }) {
		// The lower part of an address is in the memory operand, or else is the last number.
		end := len(operands)
		if closing := strings.LastIndexAny(operands, "])"); closing >= 0 {
			end = closing
		}
		if numbers := numberInOperand().FindAllStringIndex(operands[:end], -1); numbers != nil {
			last := numbers[len(numbers)-1]
			operands = operands[:last[0]] + hole + operands[last[1]:]
		}
	}
	in.text = strings.TrimSpace(mnemonic + " " + operands)
}

// isUpperPart reports whether a number prepares an address that a later instruction completes.
func isUpperPart(mnemonic, operands string, number uint64, data []uint64) bool {
	near := func(address, reach uint64) bool {
		i, _ := slices.BinarySearch(data, address-min(address, reach))
		return number != 0 && i < len(data) && data[i] <= address+reach
	}
	switch mnemonic {
	case "adrp", "auipc", "addis":
		return true
	case "lui", "c.lui", "lis", "movt", "sethi":
		return near(number<<16, 1<<16) || near(number<<12, 1<<12) && number >= 16 || strings.HasPrefix(operands, "gp,")
	case "movw":
		return slices.ContainsFunc(data, func(address uint64) bool { return address&0xffff == number })
	}
	return strings.HasPrefix(operands, "gp,gp,")
}

// listingOf writes instructions without their addresses, with labels, and with a name for each thing that they refer to.
func listingOf(instructions []instruction, nameOf func(result.Edge) string) string {
	inside, labelled := map[string]bool{}, map[string]bool{}
	for _, in := range instructions {
		inside[result.FormatAddress(in.address)] = true
	}
	isLabel := func(edge result.Edge) bool { return inside[edge.TargetAddress] && !edge.Kind.Call }
	for _, in := range instructions {
		for _, edge := range in.targets {
			labelled[edge.TargetAddress] = labelled[edge.TargetAddress] || isLabel(edge)
		}
	}
	var listing strings.Builder
	for _, in := range instructions {
		if address := result.FormatAddress(in.address); labelled[address] {
			listing.WriteString(generatedName("LAB", address) + ":\n")
		}
		var names []string
		for _, edge := range in.targets {
			if isLabel(edge) {
				names = append(names, generatedName("LAB", edge.TargetAddress))
			} else {
				names = append(names, nameOf(edge))
			}
		}
		text := in.text
		for ; len(names) > 0 && strings.Contains(text, hole); names = names[1:] {
			text = strings.Replace(text, hole, names[0], 1)
		}
		if text = strings.ReplaceAll(text, hole, "…"); len(names) > 0 {
			text += " ; " + strings.Join(names, ", ")
		}
		listing.WriteString("  " + text + "\n")
	}
	return listing.String()
}

func generatedName(prefix, address string) string {
	parsed, _ := result.ParseAddress(address)
	return fmt.Sprintf("%s_%08x", prefix, parsed.Offset)
}

// plainName names what a reference leads to, given the strings by address.
func plainName(texts map[string]string) func(result.Edge) string {
	return func(edge result.Edge) string {
		if text, ok := texts[edge.TargetAddress]; ok {
			return strconv.Quote(text)
		}
		if edge.TargetProcedure != nil && (edge.Kind.Flow || edge.TargetProcedure.Address == edge.TargetAddress) {
			return edge.TargetProcedure.Name
		}
		return generatedName("DAT", edge.TargetAddress)
	}
}
