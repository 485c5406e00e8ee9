package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.lang.CompilerSpec;
import ghidra.program.model.lang.Register;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Parameter;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.program.model.pcode.Varnode;
import ghidra.program.model.symbol.Reference;
import ghidra.util.exception.InvalidInputException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The register or stack slot that holds an argument only if a C++ function takes an object, which moves
 * its other arguments along by one. Looking for a use of it costs far less than decompiling.
 */
final class LastArgument {
  /** Few paths are this long, since each ends at its first call. */
  private static final int MOST_INSTRUCTIONS = 4000;

  private final Surroundings surroundings;
  private final Function function;
  private final VariableStorage storage;

  /** Leaves the function with the convention of a method. */
  LastArgument(Surroundings surroundings, Function function) throws InvalidInputException {
    this.surroundings = surroundings;
    this.function = function;
    function.setCallingConvention(function.getProgram().getCompilerSpec().getDefaultCallingConvention().getName());
    List<VariableStorage> without = storages(function);
    function.setCallingConvention(CompilerSpec.CALLING_CONVENTION_thiscall);
    storage = storages(function).stream().filter(with -> without.stream().allMatch(other -> other.isValid() && !other.intersects(with)))
        .findFirst().orElse(VariableStorage.UNASSIGNED_STORAGE);
  }

  private static List<VariableStorage> storages(Function function) {
    return Arrays.stream(function.getParameters()).map(Parameter::getVariableStorage).toList();
  }

  boolean isOnStack() {
    return storage.isStackStorage();
  }

  /** The code must have been laid out. */
  boolean isReadFromStack(AddressSetView code) {
    for (Instruction instruction : surroundings.program.getListing().getInstructions(code, true)) {
      for (Reference use : instruction.getReferencesFrom()) {
        if (use.isStackReference() && storage.contains(use.getToAddress())) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether some path reads the register before it is set, or leaves it untouched for a callee that takes it. */
  boolean isUsedInRegister() {
    if (!storage.isRegisterStorage()) {
      return false;
    }
    Register base = storage.getRegister().getBaseRegister();
    Varnode register = new Varnode(base.getAddress(), base.getMinimumByteSize());
    Set<Address> seen = new HashSet<>();
    for (Deque<Address> pending = new ArrayDeque<>(List.of(function.getEntryPoint())); !pending.isEmpty() && seen.size() < MOST_INSTRUCTIONS;) {
      Address address = pending.remove();
      Instruction instruction = seen.add(address) ? surroundings.peek(address) : null;
      if (instruction == null) {
        continue;
      }
      Access access = access(instruction, register);
      if (access == Access.READ) {
        return true;
      }
      if (access == Access.SET) {
        continue;
      }
      for (Address target : instruction.getFlows()) {
        if (function.getBody().contains(target) && !instruction.getFlowType().isCall()) {
          pending.add(target);
        } else if (takes(target)) {
          return true;
        }
      }
      if (instruction.getFallThrough() != null && !instruction.getFlowType().isCall()) {
        pending.add(instruction.getFallThrough());
      }
    }
    return false;
  }

  private boolean takes(Address entry) {
    surroundings.show(entry);
    Function callee = surroundings.program.getFunctionManager().getFunctionAt(entry);
    return callee != null && !function.equals(callee.isThunk() ? callee.getThunkedFunction(true) : callee)
        && storages(callee).stream().anyMatch(storage::intersects);
  }

  private enum Access { NONE, READ, SET }

  private static Access access(Instruction instruction, Varnode register) {
    String mnemonic = instruction.getMnemonicString();
    if (mnemonic.equals("PUSH")) {
      return Access.NONE; // it may only align the stack
    }
    boolean clears = List.of("XOR", "SUB", "SBB").contains(mnemonic) && instruction.getRegister(0) != null && instruction.getRegister(0).equals(instruction.getRegister(1));
    for (PcodeOp op : instruction.getPcode()) {
      if (!clears && Arrays.stream(op.getInputs()).anyMatch(register::intersects)) {
        return Access.READ;
      }
      if (op.getOutput() != null && register.intersects(op.getOutput())) {
        return Access.SET;
      }
    }
    return Access.NONE;
  }
}
