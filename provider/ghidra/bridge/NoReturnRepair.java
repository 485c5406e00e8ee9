package rea.bridge;

import ghidra.app.cmd.disassemble.DisassembleCommand;
import ghidra.app.cmd.function.CreateFunctionCmd;
import ghidra.app.util.opinion.MachoLoader;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.lang.Register;
import ghidra.program.model.lang.RegisterValue;
import ghidra.program.model.listing.FlowOverride;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.ProgramContext;
import ghidra.program.model.symbol.FlowType;
import ghidra.program.model.symbol.Reference;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Undoes Ghidra's wrong guesses that a function never returns. Each such guess cuts every
 * caller off at the call.
 */
final class NoReturnRepair {
  private static final Set<String> RETURNING_IMPORTS =
      Set.of("malloc", "memcpy", "memset", "strlen", "__tls_get_addr", "__errno_location");

  private NoReturnRepair() {}

  /** Runs once after auto-analysis, inside the caller's transaction. The functions at the certain entries are no guesses. */
  static void run(Program program, AddressSetView certain, TaskMonitor monitor) throws CancelledException {
    Deque<Function> cleared = new ArrayDeque<>();
    for (Function function : Inventory.functions(program)) {
      monitor.checkCancelled();
      clearIfReturning(function, certain, cleared);
    }
    while (!cleared.isEmpty()) {
      for (Address site : callSites(cleared.remove())) {
        monitor.checkCancelled();
        Function caller = program.getFunctionManager().getFunctionContaining(site);
        if (resumeAfter(program.getListing().getInstructionAt(site), monitor) && caller != null) {
          CreateFunctionCmd.fixupFunctionBody(program, caller, monitor);
          clearIfReturning(caller, certain, cleared);
        }
      }
    }
    monitor.checkCancelled();
  }

  private static void clearIfReturning(Function function, AddressSetView certain, Deque<Function> cleared) {
    if (function.hasNoReturn() && !function.isThunk() && !certain.contains(function.getEntryPoint())
        && (function.isExternal() ? isReturningImport(function) : hasReturn(function))) {
      function.setNoReturn(false);
      cleared.add(function);
    }
  }

  private static boolean isReturningImport(Function function) {
    String name = function.getName();
    boolean machO = MachoLoader.MACH_O_NAME.equals(function.getProgram().getExecutableFormat());
    return RETURNING_IMPORTS.contains(machO && name.startsWith("_") ? name.substring(1) : name);
  }

  private static boolean hasReturn(Function function) {
    for (Instruction instruction : Code.instructions(function)) {
      FlowType flow = instruction.getFlowType();
      if (!flow.isCall() && !flow.isJump() && Code.returns(instruction) > 0) {
        return true;
      }
    }
    return false;
  }

  private static SortedSet<Address> callSites(Function callee) {
    List<Address> entries = new ArrayList<>(List.of(callee.getEntryPoint()));
    entries.addAll(Resolver.thunks(callee));
    SortedSet<Address> sites = new TreeSet<>();
    for (Address entry : entries) {
      for (Reference reference : References.to(callee.getProgram(), entry)) {
        if (reference.getReferenceType().isCall()) {
          sites.add(reference.getFromAddress());
        }
      }
    }
    return sites;
  }

  /** Restores a terminal call's fall-through and decodes what follows. Reports whether it did. */
  private static boolean resumeAfter(Instruction call, TaskMonitor monitor) {
    // A tail jump is shown as a terminal call too, and has nothing after it.
    if (call == null || !call.getFlowType().isTerminal()
        || !call.getPrototype().getFlowType(call.getInstructionContext()).isCall()) {
      return false;
    }
    Program program = call.getProgram();
    Address next = call.getAddress().addWrap(call.getDefaultFallThroughOffset());
    if (!program.getMemory().contains(next) || program.getFunctionManager().getFunctionAt(next) != null) {
      return false;
    }
    call.setFlowOverride(FlowOverride.NONE);
    DisassembleCommand disassemble = new DisassembleCommand(next, null, true);
    disassemble.enableCodeAnalysis(false);
    // The code after a call is in the call's own mode, such as Thumb.
    ProgramContext context = program.getProgramContext();
    RegisterValue mode = context.getBaseContextRegister() == Register.NO_CONTEXT
        ? null
        : call.getRegisterValue(context.getBaseContextRegister());
    if (mode != null) {
      disassemble.setInitialContext(context.getFlowValue(mode));
    }
    disassemble.applyTo(program, monitor);
    return true;
  }
}
