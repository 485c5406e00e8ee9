package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.model.symbol.FlowType;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Signs that a function has more code than the body that Ghidra gave it. */
final class BoundaryNotes {
  private static final int PUSH_IMM32 = 0x68;

  private BoundaryNotes() {}

  static List<String> of(Function function, TaskMonitor monitor) throws CancelledException {
    boolean x86 = function.getProgram().getLanguage().getProcessor().toString().equals("x86");
    List<String> notes = new ArrayList<>();
    for (Instruction instruction : Code.instructions(function)) {
      monitor.checkCancelled();
      FlowType flow = instruction.getFlowType();
      if (flow.isCall() && flow.isTerminal() && !function.isThunk()) {
        notes.add(terminalCall(instruction));
      }
      Address handler = x86 ? exceptionHandler(instruction) : null;
      if (handler != null && !function.getBody().contains(handler)) {
        notes.add("The code at " + Addresses.format(instruction.getAddress()) + " installs an SEH handler at "
            + Addresses.format(handler) + ", outside this body.");
      }
    }
    return notes;
  }

  /** The decompiler follows branches from the entry, so it misses the code that none leads to. */
  static List<String> forPseudocode(Function function, TaskMonitor monitor) throws CancelledException {
    List<String> notes = of(function, monitor);
    StringJoiner unreached = new StringJoiner(", ");
    Address next = function.getEntryPoint();
    for (Instruction instruction : Code.instructions(function)) {
      Address address = instruction.getAddress();
      if (!address.equals(next) && !address.equals(function.getEntryPoint()) && !instruction.isInDelaySlot() && instruction.getFallFrom() == null
          && References.to(function.getProgram(), address).stream().noneMatch(References::isBranch)) {
        unreached.add(Addresses.format(address));
      }
      next = instruction.getFallThrough();
    }
    if (unreached.length() > 0) {
      notes.add("The pseudocode lacks the code that starts at " + unreached
          + ". No known branch leads there, as is usual for an exception handler. The assembly and the callees include it.");
    }
    return notes;
  }

  private static String terminalCall(Instruction call) {
    StringJoiner callees = new StringJoiner(" or ").setEmptyValue("an unknown destination");
    for (Address destination : Calls.destinations(call)) {
      Function callee = call.getProgram().getFunctionManager().getFunctionAt(destination);
      callees.add(callee == null
          ? Addresses.format(destination)
          : callee.getName(true) + " (" + Addresses.format(destination) + ", external=" + callee.isExternal()
              + ", thunk=" + callee.isThunk() + ", no_return=" + callee.hasNoReturn() + ")");
    }
    return "Ghidra follows nothing after the terminal call at " + Addresses.format(call.getAddress()) + " to " + callees + ".";
  }

  /** The handler in PUSH handler; PUSH FS:[x]; MOV FS:[x],ESP, or null. */
  private static Address exceptionHandler(Instruction push) {
    try {
      if (push.getLength() != 5 || push.getUnsignedByte(0) != PUSH_IMM32) {
        return null;
      }
      Instruction save = adjacent(push);
      Instruction install = adjacent(save);
      if (!touchesFs(save, "PUSH") || !touchesFs(install, "MOV")
          || !install.getDefaultOperandRepresentation(1).equals("ESP")
          || !install.getDefaultOperandRepresentation(0).equals(save.getDefaultOperandRepresentation(0))) {
        return null;
      }
      return push.getAddress().getNewAddress(Integer.toUnsignedLong(push.getInt(1)));
    } catch (MemoryAccessException e) {
      return null;
    }
  }

  private static Instruction adjacent(Instruction instruction) {
    Address next = instruction == null ? null : instruction.getMaxAddress().next();
    return next == null ? null : instruction.getProgram().getListing().getInstructionAt(next);
  }

  private static boolean touchesFs(Instruction instruction, String mnemonic) {
    return instruction != null
        && instruction.getMnemonicString().equals(mnemonic)
        && instruction.getDefaultOperandRepresentation(0).contains("FS:[");
  }
}
