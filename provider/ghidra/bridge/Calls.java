package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Reference;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A function's callers or callees, and the calls that the list does not account for. */
record Calls(String direction, List<Function> functions, List<String> gaps) {
  static Calls callers(Function function, Iterable<Reference> incoming, TaskMonitor monitor) throws CancelledException {
    Set<Function> callers = function.getCallingFunctions(monitor);
    monitor.checkCancelled();
    List<String> gaps = new ArrayList<>();
    for (Reference reference : incoming) {
      audit(function.getProgram(), reference, reference.getFromAddress(), "comes from", callers, gaps);
    }
    return new Calls("callers", byEntry(callers), gaps);
  }

  static Calls callees(Function function, Iterable<Reference> outgoing, TaskMonitor monitor) throws CancelledException {
    Set<Function> callees = function.isExternal() ? Set.of() : function.getCalledFunctions(monitor);
    monitor.checkCancelled();
    List<String> gaps = new ArrayList<>();
    for (Reference reference : outgoing) {
      audit(function.getProgram(), reference, reference.getToAddress(), "leads to", callees, gaps);
    }
    for (Instruction instruction : Code.instructions(function)) {
      if (instruction.getFlowType().isCall() && destinations(instruction).isEmpty()) {
        gaps.add("The call at " + Addresses.format(instruction.getAddress()) + " has no known destination.");
      }
    }
    return new Calls("callees", byEntry(callees), gaps);
  }

  /** Go adds the status and the fixed prose. */
  static JsonObject coverage(Calls... audited) {
    List<Calls> limited = Arrays.stream(audited).filter(calls -> !calls.gaps.isEmpty()).toList();
    return Json.object(
        "limited_directions", Json.array(limited, Calls::direction),
        "limitations", limited.stream().flatMap(calls -> calls.gaps.stream()).distinct().toList());
  }

  static JsonArray unresolved(Function function) {
    JsonArray calls = new JsonArray();
    for (Instruction instruction : Code.instructions(function)) {
      if (!instruction.getFlowType().isCall()) {
        continue;
      }
      SortedSet<Address> destinations = destinations(instruction);
      String reason = null;
      if (destinations.isEmpty()) {
        reason = "Ghidra found no destination for this call.";
      } else if (destinations.stream().anyMatch(to -> Resolver.containing(function.getProgram(), to) == null)) {
        reason = "This call's destination is in no function.";
      }
      if (reason != null) {
        calls.add(Json.object("address", instruction.getAddress(), "reason", reason));
      }
    }
    return calls;
  }

  static SortedSet<Address> destinations(Instruction call) {
    SortedSet<Address> destinations = new TreeSet<>();
    for (Reference reference : call.getReferencesFrom()) {
      if (reference.getReferenceType().isCall()) {
        destinations.add(reference.getToAddress());
      }
    }
    return destinations;
  }

  private static void audit(
      Program program, Reference reference, Address otherEnd, String verb, Set<Function> listed, List<String> gaps) {
    if (!reference.getReferenceType().isCall()) {
      return;
    }
    Function other = Resolver.containing(program, otherEnd);
    if (other == null || !listed.contains(other)) {
      gaps.add("The call from " + Addresses.format(reference.getFromAddress()) + " to "
          + Addresses.format(reference.getToAddress()) + " " + verb
          + (other == null ? " no function." : " a function that is not listed."));
    }
  }

  private static List<Function> byEntry(Set<Function> functions) {
    return functions.stream().sorted(Comparator.comparing(Function::getEntryPoint)).toList();
  }
}
