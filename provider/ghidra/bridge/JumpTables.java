package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.app.decompiler.ClangCaseToken;
import ghidra.app.decompiler.ClangNode;
import ghidra.app.decompiler.ClangTokenGroup;
import ghidra.program.model.address.Address;
import ghidra.program.model.block.BasicBlockModel;
import ghidra.program.model.block.CodeBlock;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.JumpTable;
import ghidra.program.model.pcode.PcodeBlockBasic;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.program.model.scalar.Scalar;
import ghidra.program.model.symbol.Reference;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The switches of a decompiled function. Case values come from the decompiler's case tokens:
 * a JumpTable's labels are cut to 32 bits, and need not line up with its targets.
 */
final class JumpTables {
  private static final long MAX_EXACT_JSON_INTEGER = (1L << 53) - 1;

  private JumpTables() {}

  static JsonArray of(Decompilers.Decompiled decompiled, TaskMonitor monitor) throws CancelledException {
    JsonArray result = new JsonArray();
    List<JumpTable> tables = Arrays.stream(decompiled.high().getJumpTables())
        .sorted(Comparator.comparing(JumpTable::getSwitchAddress))
        .toList();
    if (tables.isEmpty()) {
      return result;
    }
    Map<Address, List<ClangCaseToken>> labels = labelsByDispatch(decompiled.markup());
    for (JumpTable table : tables) {
      JsonObject entry = targets(table, labels.getOrDefault(table.getSwitchAddress(), List.of()));
      result.add(Json.with(entry, "data_sources", sources(decompiled.high().getFunction().getProgram(), table, monitor)));
    }
    return result;
  }

  private static Map<Address, List<ClangCaseToken>> labelsByDispatch(ClangTokenGroup markup) {
    List<ClangNode> tokens = new ArrayList<>();
    markup.flatten(tokens);
    Map<Address, List<ClangCaseToken>> labels = new HashMap<>();
    for (ClangNode token : tokens) {
      if (token instanceof ClangCaseToken label && label.getPcodeOp() != null && label.getPcodeOp().getParent() != null) {
        Set<Address> dispatches = dispatchesBefore(label.getPcodeOp().getParent());
        if (dispatches.size() == 1) {
          labels.computeIfAbsent(dispatches.iterator().next(), dispatch -> new ArrayList<>()).add(label);
        }
      }
    }
    return labels;
  }

  private static Set<Address> dispatchesBefore(PcodeBlockBasic block) {
    Set<Address> dispatches = new HashSet<>();
    for (int i = 0; i < block.getInSize(); i++) {
      PcodeOp last = ((PcodeBlockBasic) block.getIn(i)).getLastOp();
      if (last != null && last.getOpcode() == PcodeOp.BRANCHIND) {
        dispatches.add(last.getSeqnum().getTarget());
      }
    }
    return dispatches;
  }

  private static JsonObject targets(JumpTable table, List<ClangCaseToken> labels) {
    SortedSet<Address> recovered = new TreeSet<>(Arrays.asList(table.getCases()));
    SortedSet<Address> unlabelled = new TreeSet<>(recovered);
    SortedSet<Address> defaults = new TreeSet<>();
    SortedMap<Long, Address> cases = new TreeMap<>();
    for (ClangCaseToken label : labels) {
      Address target = label.getPcodeOp().getParent().getStart();
      if (!recovered.contains(target)) {
        continue;
      }
      Long value = value(label);
      if (label.getText().equals("default")) {
        defaults.add(target);
        unlabelled.remove(target);
      } else if (value != null) {
        cases.put(value, target);
        unlabelled.remove(target);
      }
    }
    JsonArray mappings = Json.array(cases.entrySet(), mapping ->
        Json.with(labelled(mapping.getValue(), "A case label starts this block"), "case_value", mapping.getKey()));
    for (Address target : unlabelled) {
      mappings.add(Json.with(rated("medium", "ghidra-high-function", "A recovered target with no usable label"),
          "target_address", target, "case_value", null));
    }
    return Json.object(
        "dispatch_address", table.getSwitchAddress(),
        "mappings", mappings,
        "default_targets", Json.array(defaults, target -> labelled(target, "The default label starts this block")));
  }

  /** The value as the pseudocode shows it; null if a JSON number cannot hold it exactly. */
  private static Long value(ClangCaseToken label) {
    Scalar typed = label.getScalar();
    if (typed == null) {
      return null;
    }
    boolean signed = typed.isSigned() && !Character.isDigit(label.getText().charAt(0));
    long value = signed ? typed.getSignedValue() : typed.getUnsignedValue();
    return value <= MAX_EXACT_JSON_INTEGER && value >= (signed ? -MAX_EXACT_JSON_INTEGER : 0) ? value : null;
  }

  private static JsonArray sources(Program program, JumpTable table, TaskMonitor monitor) throws CancelledException {
    List<JumpTable.LoadTable> loads = Arrays.asList(table.getLoadTables());
    if (!loads.isEmpty()) {
      loads.sort(Comparator.comparing(JumpTable.LoadTable::getAddress));
      return Json.array(loads, load -> source(load.getAddress(), load.getSize(), load.getNum(),
          "high", "ghidra-decompiler-load-table", "The decompiler read this table to find the targets"));
    }
    SortedSet<Address> read = new TreeSet<>();
    CodeBlock block = new BasicBlockModel(program).getFirstCodeBlockContaining(table.getSwitchAddress(), monitor);
    if (block != null) {
      for (Instruction instruction : program.getListing().getInstructions(block, true)) {
        for (Reference reference : instruction.getReferencesFrom()) {
          if (reference.getReferenceType().isData() && reference.isMemoryReference()) {
            read.add(reference.getToAddress());
          }
        }
      }
    }
    return Json.array(read, address -> source(address, null, null,
        "medium", "ghidra-dispatch-block-data-reference", "The dispatching block refers to this address"));
  }

  private static JsonObject source(Address address, Integer size, Integer count, String confidence, String provenance, String detail) {
    return Json.with(rated(confidence, provenance, detail),
        "address", address, "provenance", provenance, "entry_size_bytes", size, "entry_count", count);
  }

  private static JsonObject labelled(Address target, String detail) {
    return Json.with(rated("high", "ghidra-decompiler-case-token", detail), "target_address", target);
  }

  private static JsonObject rated(String confidence, String source, String detail) {
    return Json.object("confidence", confidence, "evidence", List.of(NativeApi.ground("jump-table", source, detail)));
  }
}
