package rea.bridge;

import ghidra.app.cmd.disassemble.DisassembleCommand;
import ghidra.app.cmd.function.CallDepthChangeInfo;
import ghidra.app.cmd.function.CreateFunctionCmd;
import ghidra.program.database.function.OverlappingFunctionException;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.FunctionManager;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Listing;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.SymbolUtilities;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.DuplicateNameException;
import ghidra.util.exception.InvalidInputException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.List;

/** Gives an analysed program the functions, exception handlers and names that the outline has and it lacks. */
final class MissingCode {
  /** An analyzer that finds a new function not to return clears the code after its calls, which may be another handler. */
  static final int MAX_ROUNDS = 4;

  private final Program program;
  private final Listing listing;
  private final FunctionManager functions;
  private final Outline outline;
  private final TaskMonitor monitor;

  MissingCode(Program program, Outline outline, TaskMonitor monitor) {
    this.program = program;
    this.outline = outline;
    this.monitor = monitor;
    listing = program.getListing();
    functions = program.getFunctionManager();
  }

  /** Decodes the code and makes the functions. If it reports anything new, the analyzers must run over that. */
  boolean add() throws CancelledException {
    if (!outline.codeRead) {
      return false;
    }
    long before = listing.getNumInstructions() + functions.getFunctionCount();
    List<Address> entries = new ArrayList<>();
    for (Outline.Routine routine : outline.routines) {
      monitor.checkCancelled();
      Address entry = outline.at(routine.entry);
      AddressSet code = outline.code(routine);
      if (functions.getFunctionAt(entry) == null && (!routine.name.isEmpty() || !isFragment(entry, code))) {
        entries.add(entry);
      }
      if (!routine.stub || listing.getInstructionAt(entry) == null) { // only a handler may call a stub
        decode(code);
      }
    }
    entries.removeIf(entry -> listing.getInstructionAt(entry) == null);
    for (Address entry : entries) {
      new CreateFunctionCmd(entry).applyTo(program, monitor);
    }
    return listing.getNumInstructions() + functions.getFunctionCount() != before;
  }

  /** Whether the code is a cold part of the function that Ghidra put it in, and not the target of a tail call. */
  private boolean isFragment(Address entry, AddressSetView code) throws CancelledException {
    Function owner = functions.getFunctionContaining(entry);
    if (owner == null) {
      return false;
    }
    for (Instruction instruction : listing.getInstructions(code, true)) {
      for (Address target : instruction.getFlows()) {
        if (!code.contains(target) && owner.getBody().contains(target) && !target.equals(owner.getEntryPoint())
            && instruction.getFlowType().isConditional()) {
          return true;
        }
      }
    }
    return new CallDepthChangeInfo(owner, monitor).getDepth(entry) != 0;
  }

  private void decode(AddressSet code) throws CancelledException {
    Function first = functions.getFunctionContaining(code.isEmpty() ? Address.NO_ADDRESS : code.getMinAddress());
    AddressSet rest = first == null ? new AddressSet(code) : code.subtract(first.getBody());
    while (!rest.isEmpty()) {
      var undefined = listing.getFirstUndefinedData(rest, monitor);
      if (undefined == null) {
        return;
      }
      Address start = undefined.getAddress();
      new DisassembleCommand(start, code, true).applyTo(program, monitor);
      // After bytes that do not decode, the next boundary is unknown.
      rest.deleteRange(rest.getMinAddress(), listing.getInstructionAt(start) != null ? start : rest.getRangeContaining(start).getMaxAddress());
    }
  }

  /** Runs last, since whatever fits a body to its flow would undo it. */
  void adopt() throws CancelledException {
    for (Outline.Routine routine : outline.routines) {
      monitor.checkCancelled();
      Address entry = outline.at(routine.entry);
      Function function = functions.getFunctionContaining(entry);
      if (function == null) {
        continue;
      }
      boolean same = function.getEntryPoint().equals(entry);
      if (!routine.stub) {
        adoptUnowned(function, outline.code(routine));
      } else if (same) {
        function.addTag(Linkage.STUB_TAG);
      }
      if (same && !routine.stub && !routine.name.isEmpty()) {
        name(function, routine.name);
      }
    }
  }

  /** No branch leads to an exception handler, so Ghidra leaves it out of every function. */
  private void adoptUnowned(Function function, AddressSet code) {
    AddressSet unowned = new AddressSet();
    for (Instruction instruction : listing.getInstructions(code.subtract(function.getBody()), true)) {
      if (functions.getFunctionContaining(instruction.getAddress()) == null) {
        unowned.add(instruction.getMinAddress(), instruction.getMaxAddress());
      }
    }
    try {
      if (!unowned.isEmpty() && !function.isThunk()) {
        function.setBody(function.getBody().union(unowned));
      }
    } catch (OverlappingFunctionException e) {
      // The code stays in no function, and the answers about its calls say so.
    }
  }

  /** The loader's name for the entry point stays, with the file's beside it. */
  private void name(Function function, String stated) {
    String name = SymbolUtilities.replaceInvalidChars(stated, true);
    try {
      if (function.getSymbol().getSource() == SourceType.DEFAULT) {
        function.setName(name, SourceType.ANALYSIS);
      } else if (function.getName().equals("entry")) {
        program.getSymbolTable().createLabel(function.getEntryPoint(), name, SourceType.ANALYSIS);
      }
    } catch (DuplicateNameException | InvalidInputException e) {
      // The function keeps its made-up name.
    }
  }
}
