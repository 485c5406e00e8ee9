package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.listing.CodeUnit;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.ExternalLocation;
import ghidra.program.model.symbol.RefType;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.InvalidInputException;
import ghidra.util.task.TaskMonitor;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Gives an analysed program the indirect references to functions that the outline has and it lacks.
 * Ghidra sees no pointer inside a variable that it knows only by size, and takes a low address for a number.
 */
final class MissingLinks {
  private MissingLinks() {}

  static void add(Program program, Outline outline, TaskMonitor monitor) throws CancelledException {
    Map<String, List<ExternalLocation>> imports = Imports.locations(program).stream().collect(Collectors.groupingBy(Imports::name));
    for (Outline.Link link : outline.links) {
      monitor.checkCancelled();
      List<ExternalLocation> named = imports.getOrDefault(link.imported, List.of());
      Function target = link.imported == null ? program.getFunctionManager().getFunctionAt(outline.at(link.to))
          : named.size() == 1 ? named.get(0).getFunction() : null;
      Address source = outline.at(link.from);
      if (target == null || !outline.codeRead && !link.source.equals("pointer")) {
        continue;
      }
      switch (link.source) {
        case "stub" -> makeThunk(program.getFunctionManager().getFunctionAt(source), target);
        case "branch" -> addBranch(program.getListing().getInstructionAt(source), placeholderOr(target));
        default -> addPointer(program, source, placeholderOr(target).getEntryPoint());
      }
    }
  }

  /** Ghidra may put the same use on another instruction of the function. */
  static void addPointer(Program program, Address source, Address target) {
    Function user = Resolver.containing(program, source);
    if (!program.getMemory().contains(source) || !target.isMemoryAddress() || user != null && program.getListing().getInstructionAt(source) == null
        || leadsTo(program, source, target)) {
      return;
    }
    if (user != null) {
      for (Reference known : program.getReferenceManager().getReferencesTo(target)) {
        if (!References.isBranch(known) && user.getBody().contains(known.getFromAddress())) {
          return;
        }
      }
    }
    program.getReferenceManager().addMemoryReference(source, target, RefType.DATA, SourceType.ANALYSIS, CodeUnit.MNEMONIC);
  }

  private static void addBranch(Instruction branch, Function target) {
    Program program = target.getProgram();
    if (branch == null || !branch.getFlowType().isComputed() || leadsTo(program, branch.getAddress(), target.getEntryPoint())) {
      return;
    }
    RefType type = branch.getFlowType().isCall() ? RefType.COMPUTED_CALL : RefType.COMPUTED_JUMP;
    if (!target.isExternal()) {
      branch.addMnemonicReference(target.getEntryPoint(), type, SourceType.ANALYSIS);
      return;
    }
    try {
      program.getReferenceManager().addExternalReference(branch.getAddress(), CodeUnit.MNEMONIC, target.getExternalLocation(), SourceType.ANALYSIS, type);
    } catch (InvalidInputException e) {
      // The branch keeps no destination, and its function's callees say so.
    }
  }

  /** Ghidra can take a stub for a function that jumps to itself. */
  private static void makeThunk(Function stub, Function target) {
    if (stub != null && !stub.isThunk() && !stub.equals(target.isThunk() ? target.getThunkedFunction(true) : target)) {
      stub.setThunkedFunction(target);
    }
  }

  private static boolean leadsTo(Program program, Address source, Address target) {
    return References.from(program, source).stream().map(Reference::getToAddress)
        .anyMatch(known -> known.equals(target) || Linkage.behind(program, known).equals(Linkage.behind(program, target)));
  }

  private static Function placeholderOr(Function function) {
    return Resolver.thunks(function).stream().map(function.getProgram().getFunctionManager()::getFunctionAt)
        .filter(Linkage::isPlaceholder).findFirst().orElse(function);
  }
}
