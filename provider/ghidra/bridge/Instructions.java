package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.lang.Register;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.scalar.Scalar;
import ghidra.program.model.symbol.FlowType;
import ghidra.program.model.symbol.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Questions about the instruction at one address. */
final class Instructions {
  private Instructions() {}

  static JsonObject inspect(Program program, Address address) throws Refusal {
    Instruction instruction = at(program, address);
    JsonObject reply = Json.object(
        "address", address,
        "procedure", Identities.entry(Resolver.containing(program, address)),
        "architecture", program.getLanguageID().getIdAsString(),
        "mode", program.getLanguage().getLanguageDescription().getVariant(),
        "incoming_references", References.typed(References.to(program, address)));
    if (instruction == null) {
      return Json.with(reply, "status", whyUndecoded(program, address), "flow", Json.object("kind", "unavailable"));
    }
    return Json.with(reply,
        "status", "decoded",
        "bytes", MemoryReader.read(program, address, instruction.getLength()),
        "length", instruction.getLength(),
        "mnemonic", instruction.getMnemonicString(),
        "raw_disassembly", instruction.toString(),
        "operands", operands(instruction),
        "flow", flow(instruction),
        "references", References.typed(References.from(program, address)));
  }

  static JsonObject callTargets(Program program, Address address) {
    Instruction call = at(program, address);
    JsonObject reply = Json.object("call_site", address, "procedure", Identities.entry(Resolver.containing(program, address)));
    if (call == null || !call.getFlowType().isCall()) {
      return Json.with(reply, "status", call == null ? "unavailable" : "not-call", "mechanism", "unavailable");
    }
    List<Address> targets = new ArrayList<>(Calls.destinations(call));
    targets.sort(Comparator.comparing(Addresses::format));
    boolean computed = call.getFlowType().isComputed();
    String resolved = computed ? "resolved-indirect" : "direct";
    SortedSet<Reference> references = References.from(program, address);
    return Json.with(reply,
        "status", targets.size() > 1 ? "ambiguous" : targets.isEmpty() ? "unresolved" : resolved,
        "mechanism", computed ? "computed" : "direct",
        "targets", Json.array(targets, target -> Json.object(
            "address", target,
            "procedure", Identities.entry(Resolver.containing(program, target)),
            "status", targets.size() > 1 ? "candidate" : resolved,
            "basis", "provider-reference",
            "references", References.typed(references.stream()
                .filter(reference -> reference.getReferenceType().isCall() && reference.getToAddress().equals(target))
                .toList()))));
  }

  private static Instruction at(Program program, Address address) {
    return address.isMemoryAddress() ? program.getListing().getInstructionAt(address) : null;
  }

  private static String whyUndecoded(Program program, Address address) {
    if (!program.getMemory().contains(address)) {
      return "outside-memory";
    }
    if (program.getListing().getInstructionContaining(address) != null) {
      return "not-instruction-boundary";
    }
    return program.getListing().getDefinedDataContaining(address) != null ? "data" : "undecodable";
  }

  private static JsonArray operands(Instruction instruction) {
    JsonArray operands = new JsonArray();
    for (int i = 0; i < instruction.getNumOperands(); i++) {
      operands.add(Json.object(
          "index", i,
          "raw", instruction.getDefaultOperandRepresentation(i),
          "provider_type", instruction.getOperandType(i),
          "memory_addressing", "unavailable",
          "components", Json.array(Arrays.asList(instruction.getOpObjects(i)), Instructions::component)));
    }
    return operands;
  }

  private static JsonObject component(Object part) {
    return switch (part) {
      case Register register -> component("register", register.getName(), register.getName(), register.getBitLength());
      case Scalar scalar ->
          component("immediate", scalar.toString(), "0x" + Long.toHexString(scalar.getUnsignedValue()), scalar.bitLength());
      case Address address -> component("address", Addresses.format(address), address, address.getSize());
      default -> component("unknown", part.toString(), null, null);
    };
  }

  private static JsonObject component(String kind, String text, Object value, Integer bits) {
    return Json.object("kind", kind, "text", text, "value", value, "bit_width", bits);
  }

  private static JsonObject flow(Instruction instruction) {
    FlowType type = instruction.getFlowType();
    int returns = Code.returns(instruction);
    List<JsonObject> evidence = new ArrayList<>();
    evidence.add(Json.object("source", "ghidra-listing-flow-type", "value", type.getName()));
    evidence.addAll(Collections.nCopies(returns, Json.object("source", "ghidra-instruction-pcode", "value", "RETURN")));
    String kind = type.isCall() ? "call"
        : type.isJump() ? "jump"
        : returns > 0 ? "return"
        : type.isTerminal() ? "terminal"
        : "fallthrough";
    return Json.object(
        "kind", kind,
        "conditional", type.isConditional(),
        "computed", type.isComputed(),
        "direct_destinations", type.isComputed() ? List.of() : new TreeSet<>(Arrays.asList(instruction.getFlows())),
        "classification_evidence", evidence);
  }
}
