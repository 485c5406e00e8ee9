package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressOutOfBoundsException;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.lang.Register;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.DynamicEntry;
import ghidra.program.model.pcode.HighSymbol;
import ghidra.program.model.pcode.HighVariable;
import ghidra.program.model.pcode.Varnode;
import ghidra.util.exception.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells and reads where a variable lives. Annotations files hold this text, so it never changes. */
final class Places {
  static final String PARAMETER = "param_";

  /** A local's storage, and how far from the entry it is first set. The size of one on the stack is not stated. */
  record Local(VariableStorage storage, int firstUse) {}

  private static final Pattern STACK = Pattern.compile("(local|stack)_(\\p{XDigit}{1,7})");
  private static final Pattern ELSEWHERE = Pattern.compile("(.+)@(-?0x\\p{XDigit}{1,8})");
  private static final Pattern VARNODE = Pattern.compile("([^:]+):(?:(-?)0x(\\p{XDigit}{1,16}):)?(\\d{1,6})");

  private Places() {}

  static String of(HighSymbol symbol) {
    if (symbol.isParameter()) {
      return PARAMETER + (symbol.getCategoryIndex() + 1);
    }
    Local local = local(symbol);
    VariableStorage storage = local.storage();
    if (storage.isStackStorage()) {
      return (storage.getStackOffset() < 0 ? "local_" : "stack_") + Integer.toHexString(Math.abs(storage.getStackOffset()));
    }
    return text(symbol.getProgram(), storage) + "@" + signed(local.firstUse());
  }

  static Local local(HighSymbol symbol) {
    VariableStorage storage = symbol.getStorage();
    Address set = symbol.getPCAddress();
    HighVariable variable = symbol.getHighVariable();
    // From Ghidra 12.2 on, the decompiler gives a temporary the hash 0, and leaves the real one to whoever needs it.
    if (variable != null && (storage.isHashStorage() ? storage.getMinAddress().getOffset() == 0 : variable.requiresDynamicStorage())) {
      DynamicEntry entry = DynamicEntry.build(variable.getRepresentative());
      storage = entry.getStorage();
      set = entry.getPCAdress();
    }
    return new Local(storage, set == null ? 0 : (int) set.subtract(symbol.getHighFunction().getFunction().getEntryPoint()));
  }

  static String text(Program program, VariableStorage storage) {
    List<String> parts = new ArrayList<>();
    for (Varnode part : storage.getVarnodes()) {
      Address address = part.getAddress();
      Register register = address.isRegisterAddress() ? program.getRegister(part) : null;
      String where = register != null && register.getAddress().equals(address) ? register.getName()
          : address.isStackAddress() ? "stack:" + signed(address.getOffset())
          : address.getAddressSpace().getName() + ":0x" + Long.toHexString(address.getOffset());
      parts.add(where + ":" + part.getSize());
    }
    return String.join("+", parts);
  }

  private static String signed(long offset) {
    return (offset < 0 ? "-0x" : "0x") + Long.toHexString(Math.abs(offset));
  }

  static Local local(Program program, String place) throws Refusal, InvalidInputException {
    Matcher stack = STACK.matcher(place);
    if (stack.matches()) {
      return new Local(new VariableStorage(program, Integer.parseInt((stack.group(1).equals("local") ? "-" : "") + stack.group(2), 16), 1), 0);
    }
    Matcher elsewhere = ELSEWHERE.matcher(place);
    if (!elsewhere.matches()) {
      throw unknown(place);
    }
    return new Local(storage(program, elsewhere.group(1)), Long.decode(elsewhere.group(2)).intValue());
  }

  static VariableStorage storage(Program program, String text) throws Refusal, InvalidInputException {
    List<Varnode> parts = new ArrayList<>();
    for (String part : text.split("\\+")) {
      Matcher varnode = VARNODE.matcher(part);
      Address address = varnode.matches() ? address(program, varnode) : null;
      if (address == null) {
        throw unknown(text);
      }
      parts.add(new Varnode(address, Integer.parseInt(varnode.group(4))));
    }
    return new VariableStorage(program, parts);
  }

  private static Address address(Program program, Matcher varnode) {
    String name = varnode.group(1);
    if (varnode.group(3) == null) {
      Register register = program.getRegister(name);
      return register == null ? null : register.getAddress();
    }
    AddressSpace space = name.equals("stack") ? program.getAddressFactory().getStackSpace()
        : name.equals(AddressSpace.HASH_SPACE.getName()) ? AddressSpace.HASH_SPACE : program.getAddressFactory().getAddressSpace(name);
    long offset = Long.parseUnsignedLong(varnode.group(3), 16);
    try {
      return space == null ? null : space.getAddress(varnode.group(2).isEmpty() ? offset : -offset);
    } catch (AddressOutOfBoundsException e) {
      return null;
    }
  }

  static Refusal unknown(String place) {
    return Refusal.invalid("\"" + place + "\" is not the place of a variable; `rea list-native-variables` shows those of a function.");
  }
}
