package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.pcode.FunctionPrototype;
import ghidra.program.model.pcode.HighFunction;
import ghidra.program.model.pcode.HighParam;
import ghidra.program.model.pcode.HighSymbol;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.program.model.pcode.Varnode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A decompiled function's p-code operations, and how values pass between them. */
final class ValueFlow {
  private static final int MAX_OPERATIONS = 3000;
  private static final int MAX_INPUTS = 64;
  private static final int MAX_LINKS = 12000;

  private final Map<PcodeOp, String> ids = new IdentityHashMap<>();
  private final JsonArray operations = new JsonArray();
  private final JsonArray defUse = new JsonArray();
  private final JsonArray parameterUses = new JsonArray();
  private final JsonArray effects = new JsonArray();
  private int omittedOperations;
  private int omittedInputs;
  private int omittedLinks;

  private ValueFlow() {}

  static JsonObject of(HighFunction function) {
    return new ValueFlow().read(function);
  }

  private JsonObject read(HighFunction function) {
    List<PcodeOp> kept = new ArrayList<>();
    function.getPcodeOps().forEachRemaining(op -> {
      if (kept.size() == MAX_OPERATIONS) {
        omittedOperations++;
        return;
      }
      kept.add(op);
      ids.put(op, Addresses.format(op.getSeqnum().getTarget()) + "#" + op.getSeqnum().getTime());
    });
    kept.forEach(this::add);

    JsonArray parameters = new JsonArray();
    FunctionPrototype prototype = function.getFunctionPrototype();
    for (int i = 0; i < prototype.getNumParams(); i++) {
      HighSymbol parameter = prototype.getParam(i);
      parameters.add(Json.object("ordinal", i, "name", parameter.getName(), "data_type", parameter.getDataType().getPathName()));
    }
    return Json.object(
        "available", true,
        "provenance", "ghidra-high-pcode",
        "operations", operations,
        "def_use", defUse,
        "effects", effects,
        "parameters", parameters,
        "parameter_uses", parameterUses,
        "truncated", omittedOperations + omittedInputs + omittedLinks > 0,
        "omitted_operations_lower_bound", omittedOperations,
        "known_omitted_inputs", omittedInputs,
        "known_omitted_edges", omittedLinks);
  }

  private void add(PcodeOp op) {
    String id = ids.get(op);
    JsonArray inputs = new JsonArray();
    for (int i = 0; i < op.getNumInputs(); i++) {
      Varnode input = op.getInput(i);
      boolean kept = i < MAX_INPUTS;
      if (kept) {
        inputs.add(varnode(input));
      } else {
        omittedInputs++;
      }
      if (input != null && input.getDef() != null) {
        String definition = ids.get(input.getDef());
        link(defUse, kept && definition != null, Json.object("definition", definition, "use", id, "input_index", i));
      }
      if (input != null && input.getHigh() instanceof HighParam parameter) {
        link(parameterUses, kept, Json.object("ordinal", parameter.getSlot(), "use", id, "input_index", i));
      }
    }
    operations.add(Json.object(
        "id", id,
        "address", op.getSeqnum().getTarget(),
        "sequence", op.getSeqnum().getTime(),
        "opcode", op.getMnemonic(),
        "is_dead", op.isDead(),
        "block_membership", op.getParent() != null ? "member" : "detached",
        "inputs", inputs,
        "output", varnode(op.getOutput())));
    switch (op.getOpcode()) {
      case PcodeOp.LOAD -> effect(id, "memory_read", 1, null);
      case PcodeOp.STORE -> effect(id, "memory_write", 1, 2);
      case PcodeOp.CBRANCH -> effect(id, "conditional_branch", null, 1);
      case PcodeOp.BRANCHIND -> effect(id, "indirect_branch", 0, null);
      case PcodeOp.CALL -> effect(id, "direct_call", 0, null);
      case PcodeOp.CALLIND -> effect(id, "indirect_call", 0, null);
      default -> {}
    }
  }

  private void link(JsonArray links, boolean bothEndsKept, JsonObject link) {
    if (bothEndsKept && links.size() < MAX_LINKS) {
      links.add(link);
    } else {
      omittedLinks++;
    }
  }

  private void effect(String id, String kind, Integer operand, Integer value) {
    effects.add(Json.object("operation", id, "kind", kind, "operand_input", operand, "value_input", value));
  }

  private static JsonObject varnode(Varnode node) {
    if (node == null) {
      return null;
    }
    String kind = node.isConstant() ? "constant"
        : node.isAddress() ? "address"
        : node.isRegister() ? "register"
        : node.isUnique() ? "unique"
        : "other";
    return Json.object(
        "kind", kind,
        "size_bytes", node.getSize(),
        "location", node.isConstant() ? null : node.getAddress(),
        "constant_hex", node.isConstant() ? Long.toHexString(node.getOffset()) : null);
  }
}
