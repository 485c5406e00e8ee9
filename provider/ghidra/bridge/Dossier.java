package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.Symbol;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** analyze_function: everything that is known about one function. */
final class Dossier {
  private Dossier() {}

  /** Returns the wrapped reply. A function that the decompiler rejects costs only the facets that need it. */
  static JsonObject of(Function function, Decompilers decompilers, TaskMonitor monitor) throws CancelledException {
    Program program = function.getProgram();
    Identities identities = new Identities(program);
    SortedSet<Reference> incoming = References.incoming(function, monitor);
    SortedSet<Reference> outgoing = References.outgoing(function, monitor);
    Calls callers = Calls.callers(function, monitor);
    Calls callees = Calls.callees(function, monitor);
    AddressSetView body = Identities.extent(function);

    List<JsonObject> strings = new ArrayList<>();
    List<JsonObject> names = new ArrayList<>();
    for (Reference reference : outgoing) {
      String string = Inventory.textAt(program, reference.getToAddress());
      if (string != null) {
        strings.add(referenced(reference.getToAddress(), string, reference));
      }
      Symbol symbol = program.getSymbolTable().getPrimarySymbol(reference.getToAddress());
      if (symbol != null) {
        names.add(referenced(reference.getToAddress(), symbol.getName(true), reference));
      }
    }
    JsonObject facets = new JsonObject();
    for (String facet : List.of("pseudocode", "assembly", "comments", "callers", "callees", "references", "strings_names", "cfg")) {
      facets.add(facet, Json.object("available", true));
    }
    JsonObject dossier = Json.object(
        "procedure", Json.with(Identities.identity(function),
            "signature", Identities.signature(function), "locals", Identities.locals(function)),
        "assembly", Code.assembly(function, monitor),
        "comments", inTextOrder(Code.comments(function), "kind", "text"),
        "callers", Json.array(callers.functions(), identities::of),
        "callees", Json.array(callees.functions(), identities::of),
        "incoming_references", References.edges(
            incoming.stream().filter(reference -> !body.contains(reference.getFromAddress())).toList(), identities),
        "outgoing_references", References.edges(outgoing, identities),
        "unresolved_calls", Calls.unresolved(function),
        "referenced_strings", inTextOrder(strings, "value", "source_address"),
        "referenced_names", inTextOrder(names, "value", "source_address"),
        "basic_blocks", Code.basicBlocks(function, monitor),
        "facet_availability", facets);

    List<String> notes = BoundaryNotes.forPseudocode(function, monitor);
    List<String> warnings = addDecompilerFacets(dossier, function, decompilers, monitor);
    Json.with(dossier, "limitations", Stream.concat(notes.stream(), warnings.stream()).toList());
    return Json.object("value", dossier, "limitations", notes, "relationship_coverage", Calls.coverage(callers, callees));
  }

  /** Returns the decompiler's warnings, or its failure. */
  private static List<String> addDecompilerFacets(
      JsonObject dossier, Function function, Decompilers decompilers, TaskMonitor monitor) throws CancelledException {
    try {
      Decompilers.Decompiled decompiled = decompilers.decompile(function, monitor);
      if (decompiled == null) {
        addUnavailable(dossier, "This function has no code in the file.");
        return List.of();
      }
      Json.with(dossier,
          "pseudocode", decompiled.text().code(),
          "native_api", NativeApi.of(function, decompiled, monitor),
          "native_value_flow", ValueFlow.of(decompiled.high()));
      return decompiled.text().warnings();
    } catch (Refusal failure) {
      addUnavailable(dossier, failure.getMessage());
      return List.of(failure.getMessage());
    }
  }

  private static void addUnavailable(JsonObject dossier, String reason) {
    JsonObject unavailable = Json.object("available", false, "reason", reason);
    Json.with(dossier, "pseudocode", "", "native_api", unavailable, "native_value_flow", unavailable);
    dossier.getAsJsonObject("facet_availability").add("pseudocode", unavailable);
  }

  private static JsonObject referenced(Address address, String value, Reference reference) {
    return Json.object("address", address, "value", value, "source_address", reference.getFromAddress());
  }

  private static SortedSet<JsonObject> inTextOrder(List<JsonObject> rows, String second, String third) {
    SortedSet<JsonObject> sorted = new TreeSet<>(byText("address").thenComparing(byText(second)).thenComparing(byText(third)));
    sorted.addAll(rows);
    return sorted;
  }

  private static Comparator<JsonObject> byText(String field) {
    return Comparator.comparing(row -> row.get(field).getAsString());
  }
}
