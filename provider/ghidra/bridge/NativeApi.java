package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.data.DataType;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.FunctionPrototype;
import ghidra.program.model.pcode.HighSymbol;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A function's calling boundary, as the decompiler recovered it. */
final class NativeApi {
  private NativeApi() {}

  static JsonObject of(Function function, Decompilers.Decompiled decompiled, TaskMonitor monitor) throws CancelledException {
    FunctionPrototype prototype = decompiled.high().getFunctionPrototype();
    SourceType source = function.getSignatureSource();
    JsonArray parameters = new JsonArray();
    for (int i = 0; i < prototype.getNumParams(); i++) {
      HighSymbol parameter = prototype.getParam(i);
      parameters.add(value(source, i, parameter.getName(), parameter.getDataType(), parameter.getStorage(), parameter.isTypeLocked()));
    }
    return Json.object(
        "available", true,
        "provenance", "ghidra-high-function",
        "signature_source", source,
        "calling_convention", Objects.toString(prototype.getModelName(), function.getCallingConventionName()),
        "return_type", value(source, null, null, prototype.getReturnType(), prototype.getReturnStorage(), false),
        "parameters", parameters,
        "jump_tables", JumpTables.of(decompiled, monitor),
        "pseudocode", Json.object("classification", "decompiler-generated-non-source", "compilable", false),
        "decompiler_artifacts", List.of(
            "recovered-signature", "register-and-stack-variables", "compiler-generated-control-flow",
            "pointer-arithmetic", "pseudocode"));
  }

  static JsonObject ground(String kind, String source, String detail) {
    return Json.object("kind", kind, "source", source, "detail", detail);
  }

  /** A parameter, or with a null ordinal the return value. */
  private static JsonObject value(
      SourceType source, Integer ordinal, String name, DataType type, VariableStorage storage, boolean locked) {
    List<JsonObject> evidence = new ArrayList<>();
    evidence.add(ground("signature-source", "ghidra-function-manager", "Source of the stored signature: " + Json.of(source).getAsString()));
    evidence.add(ground("decompiler-type", "ghidra-high-function", "Type in the decompiler: " + type.getDisplayName()));
    if (locked) {
      evidence.add(ground("type-lock", "ghidra-high-symbol", "The decompiler was given this type and may not change it"));
    }
    boolean stored = storage != null && storage.getVarnodeCount() > 0;
    List<String> artifacts = new ArrayList<>(List.of("recovered-signature"));
    if (stored) {
      artifacts.add("register-or-stack-storage");
    }
    if (name != null && (name.startsWith("param_") || name.startsWith("unaff_"))) {
      artifacts.add("compiler-generated-variable");
    }
    boolean declared = locked || source == SourceType.USER_DEFINED || source == SourceType.IMPORTED;
    return Json.object(
        "role", ordinal == null ? "return" : "parameter",
        "ordinal", ordinal,
        "name", name,
        "data_type", type.getDisplayName(),
        "size_bytes", type.getLength() < 0 ? null : type.getLength(),
        "storage", stored ? storage.toString() : null,
        "confidence", declared ? "high" : source == SourceType.ANALYSIS ? "medium" : "low",
        "evidence", evidence,
        "decompiler_artifacts", artifacts);
  }
}
