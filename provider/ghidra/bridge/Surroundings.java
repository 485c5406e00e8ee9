package rea.bridge;

import ghidra.app.util.PseudoDisassembler;
import ghidra.program.database.function.OverlappingFunctionException;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.data.ArrayDataType;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.MutabilitySettingsDefinition;
import ghidra.program.model.data.PointerDataType;
import ghidra.program.model.data.TerminatedStringDataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.lang.InsufficientBytesException;
import ghidra.program.model.lang.UnknownContextException;
import ghidra.program.model.lang.UnknownInstructionException;
import ghidra.program.model.listing.CodeUnit;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Library;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.program.model.pcode.Varnode;
import ghidra.program.model.symbol.ExternalLocation;
import ghidra.program.model.symbol.RefType;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.SymbolUtilities;
import ghidra.program.model.util.CodeUnitInsertionException;
import ghidra.util.exception.UsrException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Puts into a bare program what the atlas has at an address, when that address is first looked at:
 * a function, an import or data, as Ghidra's loader and analyzers would have made it. An instance serves one transaction.
 */
final class Surroundings {
  /** The most bytes that Ghidra makes one number of. */
  static final int WIDEST_NUMBER = 8;
  /** A pointer's made-up name holds its target's, and so on; this many are followed. */
  private static final int POINTER_DEPTH = 3;
  private static final int THUNK_DEPTH = 8;
  private static final int LONGEST_LITERAL = 4096;
  private static final String PROCESS_ENTRY = "processEntry";

  final Program program;
  final Atlas atlas;
  /** Null in a study, whose finding serves questions under any annotations. */
  LazyAnnotations annotations;
  private final NameFacts names;
  private final Consumer<Function> study;
  private final AddressSpace space;
  private final int pointerSize;
  private final Set<Long> shown = new HashSet<>();
  private final Map<Integer, ExternalLocation> imports = new HashMap<>();

  /** study is given each function of the image, once it has its name. */
  Surroundings(Program program, Atlas atlas, NameFacts names, Consumer<Function> study) {
    this.program = program;
    this.atlas = atlas;
    this.names = names;
    this.study = study;
    space = program.getAddressFactory().getDefaultAddressSpace();
    pointerSize = program.getDefaultPointerSize();
  }

  Address at(long offset) {
    return space.getTruncatedAddress(offset, false);
  }

  void show(Address address) {
    try {
      show(address, POINTER_DEPTH);
    } catch (UsrException e) {
      throw new IllegalStateException("cannot define what is at " + address, e);
    }
  }

  private void show(Address address, int depth) throws UsrException {
    long offset = address.getOffset();
    if (!space.equals(address.getAddressSpace()) || !program.getMemory().contains(address) || !shown.add(offset)) {
      return;
    }
    Atlas.Routine routine = atlas.routineAround(offset);
    if (program.getMemory().isExternalBlockAddress(address)) {
      placeholder((int) ((offset - atlas.placeholders) / pointerSize) + 1);
    } else if (routine != null) {
      function(routine, THUNK_DEPTH);
    } else if (annotations == null) {
      data(address, depth);
    } else {
      annotatedData(address, depth);
    }
    // Ghidra makes up a name only for an address that something refers to.
    if (atlas.isUsed(offset)) {
      program.getReferenceManager().addMemoryReference(space.getMaxAddress(), address, RefType.DATA, SourceType.ANALYSIS, CodeUnit.MNEMONIC);
    }
  }

  Function functionAt(long entry) {
    show(at(entry));
    return program.getFunctionManager().getFunctionAt(at(entry));
  }

  AddressSet extent(Atlas.Routine routine) {
    AddressSet extent = new AddressSet();
    for (int i = 0; i < routine.parts().length; i += 2) {
      extent.add(at(routine.parts()[i]), at(routine.parts()[i + 1] - 1));
    }
    return extent;
  }

  private Function function(Atlas.Routine routine, int depth) throws UsrException {
    Address entry = at(routine.entry());
    Function function = program.getFunctionManager().getFunctionAt(entry);
    if (function != null) {
      return function;
    }
    Atlas.Symbol symbol = atlas.symbolAt(routine.entry());
    String name = symbol != null ? valid(symbol.name()) : names.helperAt(entry);
    function = create(entry, extent(routine));
    Function onward = routine.onward() == null || depth == 0 ? null : functionIn(routine.onward(), depth - 1);
    if (onward != null && !function.equals(onward.isThunk() ? onward.getThunkedFunction(true) : onward)) {
      function.setThunkedFunction(onward);
    } else {
      function.setNoReturn(routine.noReturn());
      if (routine.purge() >= 0 && pointerSize == 4) {
        function.setStackPurgeSize(routine.purge());
      }
    }
    if (name != null) {
      function.setName(name, SourceType.IMPORTED);
      if (function.isThunk()) {
        names.demangle(name, entry, true);
      } else {
        names.apply(function);
      }
    }
    if (("entry".equals(name) || "_start".equals(name)) && atlas.format.equals("elf") && program.getCompilerSpec().getCallingConvention(PROCESS_ENTRY) != null) {
      function.setCallingConvention(PROCESS_ENTRY);
    }
    if (!function.isThunk()) {
      study.accept(function);
      if (function.getSignatureSource() != SourceType.DEFAULT && function.hasUnknownCallingConventionName()) {
        function.setCallingConvention(program.getCompilerSpec().getDefaultCallingConvention().getName()); // or the decompiler warns
      }
    }
    if (annotations != null) {
      annotations.applyToFunction(function);
    }
    return function;
  }

  private Function create(Address entry, AddressSet body) throws UsrException {
    try {
      // Analysis may have stretched another function's body over code that it branches to.
      for (var others = program.getFunctionManager().getFunctionsOverlapping(body); others.hasNext();) {
        Function other = others.next();
        other.setBody(other.getBody().subtract(body));
      }
      if (program.getListing().getDefinedDataContaining(entry) != null) {
        program.getListing().clearCodeUnits(entry, entry, false);
      }
      return program.getFunctionManager().createFunction(null, entry, body, SourceType.DEFAULT);
    } catch (OverlappingFunctionException e) {
      throw new IllegalStateException("the atlas's functions overlap", e);
    }
  }

  private Function functionIn(Atlas.Place place, int depth) throws UsrException {
    if (place.imported() != 0) {
      return imported(place.imported()).getFunction();
    }
    Atlas.Routine routine = atlas.routineAt(place.address());
    return routine == null ? null : function(routine, depth);
  }

  /** Returns the function that the loader leaves in the slot at an address, or null. */
  Function behindSlot(Address address) throws UsrException {
    Atlas.Pointer pointer = space.equals(address.getAddressSpace()) ? atlas.pointerAround(address.getOffset(), 1) : null;
    show(address);
    return pointer == null || !pointer.slot() && pointer.target().imported() == 0 ? null : functionIn(pointer.target(), THUNK_DEPTH);
  }

  ExternalLocation imported(int number) throws UsrException {
    ExternalLocation location = imports.get(number);
    if (location != null) {
      return location;
    }
    Atlas.Imported imported = atlas.imported(number);
    String name = valid(imported.name());
    String library = atlas.placeholders == 0 ? valid(imported.library()) : Library.UNKNOWN;
    if (imported.function()) {
      location = program.getExternalManager().addExtFunction(library, name, null, SourceType.IMPORTED);
      location.createFunction().setNoReturn(imported.noReturn());
      names.apply(location.getFunction());
    } else {
      location = program.getExternalManager().addExtLocation(library, name, null, SourceType.IMPORTED);
      names.demangle(name, location.getExternalSpaceAddress(), false);
    }
    imports.put(number, location);
    return location;
  }

  /** In ELF and Mach-O a slot holds the address of a stand-in for its import. */
  private void placeholder(int number) throws UsrException {
    Address address = at(atlas.placeholders + (long) (number - 1) * pointerSize);
    Atlas.Imported imported = atlas.imported(number);
    if (!imported.function()) {
      label(address, imported.name());
    } else if (program.getFunctionManager().getFunctionAt(address) == null) {
      create(address, new AddressSet(address)).setThunkedFunction(imported(number).getFunction());
    }
  }

  private void annotatedData(Address address, int depth) throws UsrException {
    long offset = address.getOffset();
    Long start = annotations.datumAround(offset);
    if (start == null) {
      data(address, depth);
    } else if (start != offset) {
      show(at(start), depth);
    } else if (atlas.symbolAt(offset) != null) {
      label(address, atlas.symbolAt(offset).name());
    }
    annotations.applyToData(offset);
  }

  private void data(Address address, int depth) throws UsrException {
    long offset = address.getOffset();
    Atlas.Symbol symbol = atlas.symbolAround(offset);
    Outline.Text text = atlas.textAround(offset);
    Atlas.Pointer pointer = atlas.pointerAround(offset, pointerSize);
    boolean sized = symbol != null && symbol.size() > 0;
    String className = symbol == null && pointer != null && pointer.address() == offset ? classOfVirtualTable(offset) : null;
    Address literal = literalAround(address);
    if (className != null) {
      define(address, new ArrayDataType(PointerDataType.dataType, virtualFunctions(offset), pointerSize));
      names.nameVirtualTable(address, className);
    } else if (pointer != null && (!sized || symbol.size() <= pointerSize)) {
      pointer(pointer, depth);
    } else if (literal != null) {
      define(literal, TerminatedStringDataType.dataType);
      show(literal, depth);
      if (text != null) {
        MissingText.define(program, at(text.address), text);
      }
    } else if (text != null && (!sized || text.address == symbol.address() && text.length >= symbol.size() - 1) && !isNumber(text)) {
      MissingText.define(program, at(text.address), text);
      show(at(text.address), depth);
    } else if (sized) {
      define(at(symbol.address()), Undefined.getUndefinedDataType((int) Math.min(symbol.size(), Integer.MAX_VALUE)));
    } else {
      number(offset);
    }
    if (symbol != null && symbol.address() == offset) {
      label(address, symbol.name());
    } else if (symbol != null) {
      show(at(symbol.address()), depth);
    }
  }

  /** In a section of C strings, even bytes that are not text belong to one. Returns its start, or null elsewhere. */
  private Address literalAround(Address address) throws MemoryAccessException {
    Atlas.Block block = atlas.blockAround(address.getOffset());
    if (block == null || !block.literals) {
      return null;
    }
    Address start = address;
    while (start.getOffset() != block.start && program.getMemory().getByte(start.previous()) != 0) {
      start = start.previous();
      if (address.subtract(start) > LONGEST_LITERAL) {
        return null;
      }
    }
    return start;
  }

  /** Microsoft's compiler puts before such a table a pointer to a locator, which leads to the class's mangled name. Returns that, or null. */
  private String classOfVirtualTable(long table) {
    final int typeField = 12;
    Atlas.Pointer locator = atlas.format.equals("pe") && virtualFunctions(table) > 0 ? atlas.pointerAround(table - pointerSize, 1) : null;
    try {
      long type = locator == null ? 0 : Integer.toUnsignedLong(program.getMemory().getInt(at(locator.target().address() + typeField)));
      long name = type + (pointerSize == 8 ? atlas.base : 0) + 2L * pointerSize;
      Outline.Text text = type == 0 ? null : atlas.textAround(name);
      byte[] bytes = new byte[text == null ? 0 : (int) (text.address + text.length - 1 - name)];
      program.getMemory().getBytes(at(name), bytes);
      String found = new String(bytes, StandardCharsets.UTF_8);
      return found.startsWith(".?AV") || found.startsWith(".?AU") ? found : null;
    } catch (MemoryAccessException e) {
      return null;
    }
  }

  private int virtualFunctions(long table) {
    for (int count = 0;; count++) {
      Atlas.Pointer entry = atlas.pointerAround(table + (long) count * pointerSize, 1);
      if (entry == null || atlas.routineAround(entry.target().address()) == null) {
        return count;
      }
    }
  }

  /** The bytes of a number can pass for short text. */
  private boolean isNumber(Outline.Text text) {
    return text.length <= Integer.BYTES + 1 && readSize(text.address) > 1;
  }

  private void pointer(Atlas.Pointer pointer, int depth) throws UsrException {
    Address address = at(pointer.address());
    Data data = define(address, PointerDataType.dataType);
    if (data == null) {
      return;
    }
    if (pointer.target().imported() != 0 && atlas.placeholders == 0) {
      program.getReferenceManager().removeAllReferencesFrom(address);
      program.getReferenceManager().addExternalReference(address, 0, imported(pointer.target().imported()), SourceType.IMPORTED, RefType.DATA);
    } else if (depth > 0 && data.getValue() instanceof Address target) {
      show(target, depth - 1);
    }
    if (pointer.slot() && atlas.format.equals("elf")) {
      MutabilitySettingsDefinition.DEF.setChoice(data, MutabilitySettingsDefinition.CONSTANT);
    }
    show(address, depth);
  }

  /** Gives the bytes around an address the size with which the program reads them. A wider read takes in narrower ones. */
  private void number(long offset) {
    for (long start = offset - WIDEST_NUMBER + 1; start != offset + 1; start++) {
      int size = readSize(start);
      if (size > offset - start && define(at(start), Undefined.getUndefinedDataType(size)) != null) {
        show(at(start));
        return;
      }
    }
  }

  /** Returns 0 unless an instruction reads a number at the address. */
  int readSize(long offset) {
    for (long reader : atlas.readers(offset)) {
      int size = memoryOperandSize(at(reader), offset);
      if (size > 0 && size <= WIDEST_NUMBER) {
        return size;
      }
    }
    return 0;
  }

  private int memoryOperandSize(Address reader, long offset) {
    Instruction instruction = peek(reader);
    for (PcodeOp op : instruction == null ? new PcodeOp[0] : instruction.getPcode()) {
      if (op.getOpcode() == PcodeOp.LOAD) {
        return op.getOutput().getSize();
      }
      if (op.getOpcode() == PcodeOp.INT_ADD && !op.getInput(0).isConstant() && !op.getInput(1).isConstant() && op.getOutput().isUnique()
          || op.getOpcode() == PcodeOp.INT_MULT && op.getInput(0).isRegister() && op.getInput(1).isConstant()) {
        return 0; // it indexes a table, whose entries the decompiler types better than a size would
      }
      for (Varnode operand : op.getInputs()) {
        if (operand.isAddress() && operand.getOffset() == offset) {
          return operand.getSize();
        }
      }
    }
    return 0;
  }

  /** Decodes an instruction without putting it into the program. Returns null if there is none. */
  Instruction peek(Address address) {
    try {
      return new PseudoDisassembler(program).disassemble(address);
    } catch (InsufficientBytesException | UnknownInstructionException | UnknownContextException e) {
      return null;
    }
  }

  /** Returns null if something is there already. */
  Data define(Address address, DataType type) {
    try {
      return program.getListing().getUndefinedDataAt(address) == null ? null : program.getListing().createData(address, type);
    } catch (CodeUnitInsertionException e) {
      return null;
    }
  }

  private void label(Address address, String stated) throws UsrException {
    String name = valid(stated);
    program.getSymbolTable().createLabel(address, name, SourceType.IMPORTED);
    names.demangle(name, address, false);
  }

  /** Ghidra takes no name that is empty or holds a space. */
  private static String valid(String name) {
    return name.isEmpty() ? "_" : SymbolUtilities.replaceInvalidChars(name, true);
  }
}
