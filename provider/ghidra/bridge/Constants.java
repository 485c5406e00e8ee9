package rea.bridge;

import ghidra.app.plugin.core.analysis.ConstantPropagationContextEvaluator;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.program.model.symbol.RefType;
import ghidra.program.util.SymbolicPropogator;
import ghidra.program.util.VarnodeContext;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;

/**
 * Finds the references of one function as Ghidra's constant analyzer does, with its default options.
 * That analyzer would also disassemble whatever the function calls through a pointer, and all that this leads to.
 */
final class Constants extends ConstantPropagationContextEvaluator {
  private final Surroundings surroundings;

  private Constants(Surroundings surroundings, TaskMonitor monitor) {
    super(monitor, true);
    this.surroundings = surroundings;
  }

  static void propagate(Surroundings surroundings, Function function, TaskMonitor monitor) throws CancelledException {
    Program program = surroundings.program;
    SymbolicPropogator propagator = new SymbolicPropogator(program, false);
    propagator.setParamRefCheck(true);
    propagator.setParamPointerRefCheck(false);
    propagator.setReturnRefCheck(true);
    propagator.setStoredRefCheck(true);
    propagator.flowConstants(function.getEntryPoint(), function.getBody(), new Constants(surroundings, monitor), true, monitor);
  }

  @Override
  public boolean evaluateReference(VarnodeContext context, Instruction instruction, int operation, Address address, int size, DataType type, RefType kind) {
    if (kind.isCall() && !kind.isComputed() && operation == PcodeOp.UNIMPLEMENTED || address.isExternalAddress()) {
      return true;
    }
    if (!instruction.getMemory().contains(address)) {
      return !kind.isFlow() && Long.compareUnsigned(address.getOffset() + 4, 8) >= 0;
    }
    surroundings.show(address);
    if (kind.isData() && size >= 1 && size <= Surroundings.WIDEST_NUMBER && !instruction.getMemory().isExternalBlockAddress(address)
        && surroundings.atlas.routineAround(address.getOffset()) == null) {
      surroundings.define(address, Undefined.getUndefinedDataType(size));
    }
    return true;
  }
}
