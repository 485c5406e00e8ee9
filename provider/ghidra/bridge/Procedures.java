package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.List;

/**
 * The smaller questions about one function. A wrapped reply's limitations hold only what was
 * observed about this answer; Go adds the fixed prose.
 */
final class Procedures {
  private Procedures() {}

  static JsonObject assembly(Function function, TaskMonitor monitor) throws CancelledException {
    return wrap(function, String.join("\n", Code.assembly(function, monitor)), monitor);
  }

  static JsonObject instructions(Function function, TaskMonitor monitor) throws CancelledException {
    return wrap(function, Json.object(
        "procedure", Identities.identity(function), "instructions", Code.assembly(function, monitor)), monitor);
  }

  static JsonObject pseudocode(Function function, Decompilers decompilers, TaskMonitor monitor) throws Refusal, CancelledException {
    Decompilers.Text text = decompilers.text(function, monitor);
    JsonObject reply = Json.object("value", text == null ? null : text.code(), "limitations", BoundaryNotes.forPseudocode(function, monitor));
    if (text != null) {
      text.warnings().forEach(warning -> reply.getAsJsonArray("limitations").add(Json.of(warning)));
    }
    return reply;
  }

  static JsonObject info(Function function, TaskMonitor monitor) throws CancelledException {
    return wrap(function, Json.object(
        "name", function.getName(true),
        "entrypoint", function.getEntryPoint(),
        "basicblock_count", Code.basicBlocks(function, monitor).size(),
        "length", Identities.extent(function).getNumAddresses(),
        "body", Identities.body(function),
        "signature", Identities.signature(function),
        "locals", Identities.locals(function),
        "classification", Identities.classification(function)), monitor);
  }

  static JsonObject callers(Function function, TaskMonitor monitor) throws CancelledException {
    return related(function, Calls.callers(function, monitor), monitor);
  }

  static JsonObject callees(Function function, TaskMonitor monitor) throws CancelledException {
    return related(function, Calls.callees(function, monitor), monitor);
  }

  static JsonObject references(Function function, String direction, TaskMonitor monitor) throws CancelledException {
    boolean incoming = direction.equals("incoming");
    Identities identities = new Identities(function.getProgram());
    return wrap(function, Json.object(
        "procedure", identities.of(function),
        "direction", direction,
        "references", References.edges(
            incoming ? References.incoming(function, monitor) : References.outgoing(function, monitor), identities),
        "reference_kinds_available", true,
        "unresolved_calls", incoming ? List.of() : Calls.unresolved(function)), monitor);
  }

  static JsonObject containing(Program program, Address address) {
    JsonObject procedure = new Identities(program).containing(address);
    JsonObject reply = Json.object("query_address", address, "found", procedure != null, "procedure", procedure);
    if (procedure == null) {
      reply.addProperty("reason", program.getMemory().contains(address) ? "not_in_procedure" : "outside_segments");
    }
    return reply;
  }

  private static JsonObject related(Function function, Calls calls, TaskMonitor monitor) throws CancelledException {
    return Json.with(wrap(function, Json.array(calls.functions(), Function::getEntryPoint), monitor),
        "relationship_coverage", Calls.coverage(calls));
  }

  private static JsonObject wrap(Function function, Object value, TaskMonitor monitor) throws CancelledException {
    return Json.object("value", value, "limitations", BoundaryNotes.of(function, monitor));
  }
}
