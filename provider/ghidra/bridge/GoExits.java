package rea.bridge;

import ghidra.app.plugin.core.analysis.NoReturnFunctionAnalyzer;
import ghidra.app.util.importer.MessageLog;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.Symbol;
import ghidra.program.model.symbol.SymbolTable;
import ghidra.program.model.symbol.SymbolUtilities;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.List;

/**
 * The functions of Go's runtime that never return. Their code does not show it, since Go's compiler ends even
 * runtime.gopanic with a return. Ghidra has a list of them, but a stripped program has no symbol for it to match.
 */
final class GoExits {
  private GoExits() {}

  /** Marks them before the analysis, and returns their entries. It leaves every name as it was. */
  static AddressSet mark(Program program, Outline outline, TaskMonitor monitor) throws UsrException {
    AddressSet entries = new AddressSet();
    if (!program.getCompilerSpec().getCompilerSpecID().getIdAsString().equals("golang")) {
      return entries;
    }
    SymbolTable symbols = program.getSymbolTable();
    List<Address> labelled = new ArrayList<>();
    for (Outline.Routine routine : outline.routines) {
      Address entry = outline.at(routine.entry);
      if (routine.name.startsWith("runtime.")) {
        entries.add(entry);
        if (!symbols.hasSymbol(entry)) {
          symbols.createLabel(entry, SymbolUtilities.replaceInvalidChars(routine.name, true), SourceType.ANALYSIS);
          labelled.add(entry);
        }
      }
    }
    new NoReturnFunctionAnalyzer().added(program, entries, monitor, new MessageLog());
    for (Address entry : labelled) {
      Symbol symbol = symbols.getPrimarySymbol(entry);
      if (symbol.getObject() instanceof Function function) {
        function.setName(null, SourceType.DEFAULT);
      } else {
        symbol.delete();
      }
    }
    AddressSet marked = new AddressSet();
    for (Function function : program.getFunctionManager().getFunctions(entries, true)) {
      if (function.hasNoReturn()) {
        marked.add(function.getEntryPoint());
      }
    }
    return marked;
  }
}
