package rea.bridge;

import ghidra.app.cmd.function.DecompilerSwitchAnalysisCmd;
import ghidra.app.cmd.function.NewFunctionStackAnalysisCmd;
import ghidra.app.decompiler.DecompileResults;
import ghidra.program.disassemble.Disassembler;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.FlowOverride;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.program.model.pcode.JumpTable;
import ghidra.program.model.symbol.FlowType;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Does for one function what Ghidra's analyzers do for all: disassembles it, tells its tail calls
 * from its jumps, and finds its references and stack variables. It follows no call.
 */
final class FunctionLayout {
  final Function function;
  /** The instructions that the decompiler reaches. */
  final AddressSet reached = new AddressSet();
  /** Set if it ends by jumping to a function whose parameters are not known. */
  boolean passesArgumentsOn;

  private final Surroundings surroundings;
  private final Program program;
  private final TaskMonitor monitor;
  private final Disassembler disassembler;
  private final Deque<Address> pending = new ArrayDeque<>();
  private final Set<Address> switches = new HashSet<>();
  /** The functions with new code: this one, and any that it branches into, such as its cold part. */
  private final Set<Function> entered = new LinkedHashSet<>();

  FunctionLayout(Surroundings surroundings, Address entry, TaskMonitor monitor) throws UsrException {
    this.surroundings = surroundings;
    this.monitor = monitor;
    program = surroundings.program;
    disassembler = Disassembler.getDisassembler(program, false, false, false, monitor, null);
    function = surroundings.functionAt(entry.getOffset());
    pending.push(entry);
    follow();
    analyze();
  }

  /** Lays out the cases of the switches that the decompiler has found, and reports whether any was new. */
  boolean addCases(DecompileResults results) throws UsrException {
    boolean added = false;
    for (JumpTable table : results.getHighFunction().getJumpTables()) {
      if (switches.add(table.getSwitchAddress())) {
        pending.addAll(List.of(table.getCases()));
        added = true;
      }
    }
    if (added) {
      follow();
      new DecompilerSwitchAnalysisCmd(results).applyTo(program, monitor); // with every case decoded, it only names and links them
      entered.add(function);
      analyze();
    }
    return added;
  }

  private void follow() throws UsrException {
    while (!pending.isEmpty()) {
      monitor.checkCancelled();
      for (Instruction instruction = enter(pending.pop()); instruction != null;) {
        reached.add(instruction.getMinAddress(), instruction.getMaxAddress());
        Address next = step(instruction);
        instruction = next == null ? null : enter(next);
      }
    }
  }

  /** Returns null if the address has been reached before, or holds no instruction. */
  private Instruction enter(Address address) {
    if (reached.contains(address)) {
      return null;
    }
    Instruction instruction = program.getListing().getInstructionAt(address);
    MemoryBlock block = instruction == null ? program.getMemory().getBlock(address) : null;
    if (block == null || !block.isInitialized()) {
      return instruction;
    }
    Atlas.Routine owner = surroundings.atlas.routineAround(address.getOffset());
    AddressSetView bounds;
    if (owner != null) {
      entered.add(surroundings.functionAt(owner.entry()));
      bounds = surroundings.extent(owner);
    } else {
      Address beforeNext = surroundings.at(surroundings.atlas.nextPart(address.getOffset()) - 1);
      bounds = new AddressSet(address, block.contains(beforeNext) ? beforeNext : block.getEnd());
    }
    disassembler.disassemble(address, bounds, true);
    return program.getListing().getInstructionAt(address);
  }

  /** Queues where an instruction branches to, and returns where it falls through to, or null. */
  private Address step(Instruction instruction) throws UsrException {
    FlowType flow = instruction.getFlowType();
    if (!flow.isCall() && !flow.isJump()) {
      return instruction.getFallThrough();
    }
    Function destination = flow.isComputed() ? behindSlot(instruction) : null;
    for (Address target : instruction.getFlows()) {
      surroundings.show(target);
      destination = program.getFunctionManager().getFunctionAt(target);
      if (flow.isJump() && !isTailCall(instruction, destination) || target.equals(instruction.getFallThrough())) {
        pending.push(target);
        destination = null;
      }
    }
    // Ghidra leaves a jump through a PE file's slot for the decompiler to turn into a call.
    boolean tailCall = flow.isJump() && destination != null && !(flow.isComputed() && surroundings.atlas.format.equals("pe"));
    passesArgumentsOn |= flow.isJump() && destination != null && !destination.hasNoReturn() && destination.getSignatureSource() == SourceType.DEFAULT;
    if (tailCall || flow.isCall() && (destination != null && destination.hasNoReturn() || endsFunction(instruction))) {
      instruction.setFlowOverride(FlowOverride.CALL_RETURN);
    }
    return instruction.getFallThrough();
  }

  /** The compiler knew that such a call does not return, even if the callee does at other times. */
  private boolean endsFunction(Instruction call) {
    Function caller = program.getFunctionManager().getFunctionContaining(call.getAddress());
    Address next = call.getFallThrough();
    while (caller != null && next != null && caller.getBody().contains(next)) {
      Instruction padding = program.getListing().getInstructionAt(next);
      next = padding != null && padding.getMnemonicString().equalsIgnoreCase("nop") ? padding.getFallThrough() : null;
    }
    return caller != null && next != null;
  }

  private boolean isTailCall(Instruction jump, Function destination) {
    Function starting = program.getFunctionManager().getFunctionAt(jump.getAddress()); // a thunk is shown as the function that it leads to
    return destination != null && jump.getFlowType().isUnConditional() && !destination.getBody().contains(jump.getAddress())
        && (starting == null || !starting.isThunk());
  }

  private Function behindSlot(Instruction branch) throws UsrException {
    for (Reference reference : branch.getReferencesFrom()) {
      if (!reference.getReferenceType().isFlow() || reference.getReferenceType().isIndirect()) {
        return surroundings.behindSlot(reference.getToAddress());
      }
    }
    return null;
  }

  private void analyze() throws CancelledException {
    for (Function part : new ArrayList<>(entered)) {
      if (!part.isThunk() && program.getListing().getInstructionAt(part.getEntryPoint()) != null) {
        Constants.propagate(surroundings, part, monitor);
        new NewFunctionStackAnalysisCmd(new AddressSet(part.getEntryPoint()), false, true, false).applyTo(program, monitor);
      }
    }
    entered.clear();
    monitor.checkCancelled();
  }
}
