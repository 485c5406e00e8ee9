package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.SourceType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The stubs and slots that a linker puts between a use and the thing that is used. Ghidra has each
 * as a function or a pointer of its own, and a person means the thing itself by any of them.
 */
final class Linkage {
  /** Marks a thunk that the outline knows to be the linker's. */
  static final String STUB_TAG = "linker stub";

  private static final Pattern STUB_BLOCKS = Pattern.compile("\\.i?plt.*|\\.MIPS\\.stubs|\\.glink|__\\w*stub\\w*");
  private static final Pattern SLOT_BLOCKS = Pattern.compile("\\.got.*|\\.toc|__(auth_)?got|__(la|nl)_symbol_ptr");
  /** Their pointers serve the loader or the unwinder, and are no use by the program. */
  private static final Pattern METADATA_BLOCKS = Pattern.compile("\\.eh_frame.*|\\.gcc_except_table|\\.ARM\\.ex.*|\\.[pxe]data|\\.dyn(sym|amic)|\\.rela?\\..*"
      + "|Headers|__eh_frame|__unwind_info|__gcc_except_tab|__LINKEDIT");
  private static final int MAX_HOPS = 8;

  private Linkage() {}

  /** A function of the source that only jumps is a thunk too, but no stub. */
  static boolean isStub(Function function) {
    return function != null && function.isThunk() && (isPlaceholder(function) || isNamedAsItsImport(function)
        || inBlock(STUB_BLOCKS, function.getProgram(), function.getEntryPoint())
        || function.getTags().stream().anyMatch(tag -> tag.getName().equals(STUB_TAG)));
  }

  /** MinGW's stubs have symbols. A thunk without one only borrows its target's name. */
  private static boolean isNamedAsItsImport(Function thunk) {
    Function target = thunk.getThunkedFunction(false);
    return target.isExternal() && thunk.getSymbol().getSource() == SourceType.IMPORTED && thunk.getName().equals(target.getName());
  }

  /** Ghidra gives an ELF or Mach-O import an address in a block with no bytes, for relocations to point to. */
  static boolean isPlaceholder(Function function) {
    return function.isThunk() && function.getProgram().getMemory().isExternalBlockAddress(function.getEntryPoint());
  }

  /** The function that a stub stands for; any other function stands for itself. */
  static Function behind(Function function) {
    for (int hop = 0; hop < MAX_HOPS && isStub(function); hop++) {
      function = function.getThunkedFunction(false);
    }
    return function;
  }

  /** What a stub or a slot leads to in the end; any other address stands for itself. */
  static Address behind(Program program, Address address) {
    if (!address.isMemoryAddress()) {
      return address;
    }
    Address held = slotTarget(program, address);
    Address target = held == null ? address : held;
    Function function = program.getFunctionManager().getFunctionAt(target);
    return function == null ? target : behind(function).getEntryPoint();
  }

  /** The references to an address or to its stubs and slots, less the file's own bookkeeping, such as those by which these lead to each other. */
  static SortedSet<Reference> uses(Program program, Address home) {
    SortedSet<Address> aliases = new TreeSet<>();
    Deque<Address> pending = new ArrayDeque<>();
    pending.add(home);
    Function function = program.getFunctionManager().getFunctionAt(home);
    if (function != null) {
      Resolver.thunks(function).stream().filter(thunk -> behind(program, thunk).equals(home)).forEach(pending::add);
    }
    SortedSet<Reference> uses = References.none();
    while (!pending.isEmpty()) {
      Address alias = pending.remove();
      if (!aliases.add(alias)) {
        continue;
      }
      for (Reference reference : References.to(program, alias)) {
        Address source = reference.getFromAddress();
        if (slotTarget(program, source) != null) {
          pending.add(source);
        } else if (!isStub(Resolver.containing(program, source)) && !isMetadata(program, source)) {
          uses.add(reference);
        }
      }
    }
    return uses;
  }

  /** What a slot points to, or null if address is no slot. */
  static Address slotTarget(Program program, Address address) {
    if (!address.isMemoryAddress() || program.getListing().getInstructionAt(address) != null) {
      return null;
    }
    for (Reference pointer : program.getReferenceManager().getReferencesFrom(address)) {
      if (pointer.isExternalReference() || inBlock(SLOT_BLOCKS, program, address) || isReadByStub(program, address)) {
        return pointer.getToAddress();
      }
    }
    return null;
  }

  /** Finds the slots of a file that has no section names. */
  private static boolean isReadByStub(Program program, Address address) {
    return References.to(program, address).stream().anyMatch(reference -> isStub(Resolver.containing(program, reference.getFromAddress())));
  }

  private static boolean isMetadata(Program program, Address address) {
    MemoryBlock block = program.getMemory().getBlock(address);
    return block != null && (!block.isLoaded() || inBlock(METADATA_BLOCKS, program, address));
  }

  private static boolean inBlock(Pattern names, Program program, Address address) {
    MemoryBlock block = program.getMemory().getBlock(address);
    return block != null && names.matcher(block.getName()).matches();
  }
}
