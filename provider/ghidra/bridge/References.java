package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.RefType;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.ReferenceManager;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.Collections;
import java.util.Comparator;
import java.util.SortedSet;
import java.util.TreeSet;

/** Reads references, in one order and without Ghidra's synthetic entry-point ones. */
final class References {
  private static final Comparator<Reference> ORDER = Comparator.comparing(Reference::getFromAddress)
      .thenComparing(Reference::getToAddress)
      .thenComparing(reference -> reference.getReferenceType().getName())
      .thenComparingInt(Reference::getOperandIndex)
      .thenComparing(Reference::isPrimary);

  private References() {}

  /** Ghidra counts a pointer in an unwind table as a flow too. */
  static boolean isBranch(Reference reference) {
    return reference.getReferenceType().isCall() || reference.getReferenceType().isJump();
  }

  static SortedSet<Reference> none() {
    return new TreeSet<>(ORDER);
  }

  static SortedSet<Reference> to(Program program, Address address) {
    SortedSet<Reference> references = none();
    addTo(program, address, references);
    return references;
  }

  static SortedSet<Reference> from(Program program, Address address) {
    SortedSet<Reference> references = none();
    if (address.isMemoryAddress()) {
      Collections.addAll(references, program.getReferenceManager().getReferencesFrom(address));
    }
    return references;
  }

  static SortedSet<Reference> incoming(Function function, TaskMonitor monitor) throws CancelledException {
    Program program = function.getProgram();
    SortedSet<Reference> references = to(program, function.getEntryPoint());
    if (!function.isExternal()) {
      for (Address target : program.getReferenceManager().getReferenceDestinationIterator(function.getBody(), true)) {
        monitor.checkCancelled();
        if (!target.equals(function.getEntryPoint())) {
          addTo(program, target, references);
        }
      }
    }
    return references;
  }

  static SortedSet<Reference> outgoing(Function function, TaskMonitor monitor) throws CancelledException {
    ReferenceManager manager = function.getProgram().getReferenceManager();
    SortedSet<Reference> references = from(function.getProgram(), function.getEntryPoint());
    if (!function.isExternal()) {
      for (Address source : manager.getReferenceSourceIterator(function.getBody(), true)) {
        monitor.checkCancelled();
        Collections.addAll(references, manager.getReferencesFrom(source));
      }
    }
    return references;
  }

  private static void addTo(Program program, Address address, SortedSet<Reference> references) {
    if (!address.isMemoryAddress() && !address.isExternalAddress()) {
      return;
    }
    for (Reference reference : program.getReferenceManager().getReferencesTo(address)) {
      if (!reference.isEntryPointReference()) {
        references.add(reference);
      }
    }
  }

  static JsonArray edges(Iterable<Reference> references, Identities identities) {
    return Json.array(references, reference -> {
      RefType type = reference.getReferenceType();
      return Json.with(ends(reference),
          "source_procedure", identities.containing(reference.getFromAddress()),
          "target_procedure", identities.containing(reference.getToAddress()),
          "kind", withKind(reference, Json.object(
              "available", true,
              "flow", type.isFlow(),
              "conditional", type.isConditional(),
              "terminal", type.isTerminal(),
              "external", reference.isExternalReference())));
    });
  }

  /** The flat form that the instruction operations use. */
  static JsonArray typed(Iterable<Reference> references) {
    return Json.array(references, reference -> withKind(reference, Json.with(ends(reference), "source", reference.getSource())));
  }

  private static JsonObject ends(Reference reference) {
    return Json.object("source_address", reference.getFromAddress(), "target_address", reference.getToAddress());
  }

  private static JsonObject withKind(Reference reference, JsonObject object) {
    RefType type = reference.getReferenceType();
    return Json.with(object,
        "provenance", "ghidra-reference-manager",
        "type", type.getName(),
        "call", type.isCall(),
        "jump", type.isJump(),
        "data", type.isData(),
        "read", type.isRead(),
        "write", type.isWrite(),
        "indirect", type.isIndirect(),
        "computed", type.isComputed(),
        "primary", reference.isPrimary(),
        "operand_index", reference.getOperandIndex());
  }
}
