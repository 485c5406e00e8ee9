package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.Variable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes functions. An instance serves one reply, and describes each function once. */
final class Identities {
  private final Program program;
  private final Map<Address, JsonObject> described = new HashMap<>();

  Identities(Program program) {
    this.program = program;
  }

  JsonObject of(Function function) {
    return function == null ? null : described.computeIfAbsent(function.getEntryPoint(), entry -> identity(function));
  }

  JsonObject containing(Address address) {
    return of(Resolver.containing(program, address));
  }

  static JsonObject identity(Function function) {
    return Json.object(
        "address", function.getEntryPoint(),
        "name", function.getName(true),
        "classification", classification(function),
        "body", body(function));
  }

  static Address entry(Function function) {
    return function == null ? null : function.getEntryPoint();
  }

  static JsonObject kind(Function function) {
    return Json.object(
        "external", function.isExternal(),
        "thunk", function.isThunk(),
        "thunk_target", entry(function.getThunkedFunction(false)));
  }

  static JsonObject classification(Function function) {
    return Json.with(kind(function), "provenance", "ghidra-function-manager");
  }

  /** A function's bytes in memory. Ghidra gives an external a nominal body, which is not one. */
  static AddressSetView extent(Function function) {
    return function.isExternal() ? new AddressSet() : function.getBody();
  }

  static JsonObject body(Function function) {
    AddressSetView body = extent(function);
    Long span = 0L;
    if (!body.isEmpty()) {
      Address first = body.getMinAddress();
      Address last = body.getMaxAddress();
      span = first.hasSameAddressSpace(last) ? last.subtract(first) + 1 : null;
    }
    return Json.object(
        "available", true,
        "provenance", "ghidra-function-body-address-set",
        "ranges", Json.array(body, range -> Json.object("start", range.getMinAddress(), "end", range.getMaxAddress())),
        "total_bytes", body.getNumAddresses(),
        "span_bytes", span,
        "non_contiguous", body.getNumAddressRanges() > 1,
        "contains_entry", body.contains(function.getEntryPoint()));
  }

  static String signature(Function function) {
    return function.getPrototypeString(false, false);
  }

  static JsonArray locals(Function function) {
    List<Variable> locals = Arrays.asList(function.getLocalVariables());
    locals.sort(Comparator.comparing(Variable::getName).thenComparing(local -> local.getVariableStorage().toString()));
    return Json.array(locals, local -> Json.object(
        "description", local.getDataType().getDisplayName() + " " + local.getName() + " @ " + local.getVariableStorage(),
        "provenance", "ghidra-function-database"));
  }
}
