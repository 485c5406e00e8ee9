package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.FlowType;
import ghidra.program.model.symbol.Reference;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A function's callers or callees, and what the list does not account for. A jump to another
 * function's entry is a call. Callees may be stubs; callers never are, since they look through them.
 */
record Calls(String direction, SortedSet<Function> functions, List<String> gaps) {
  private Calls(String direction) {
    this(direction, new TreeSet<>(Comparator.comparing(Function::getEntryPoint)), new ArrayList<>());
  }

  static Calls callers(Function asked, TaskMonitor monitor) throws CancelledException {
    Program program = asked.getProgram();
    Function function = Linkage.behind(asked);
    Calls calls = new Calls("callers");
    SortedSet<Reference> uses = Linkage.uses(program, function.getEntryPoint());
    for (Reference use : uses) {
      monitor.checkCancelled();
      calls.addCaller(function, use);
    }
    for (Address thunk : Resolver.thunks(function)) { // Ghidra may know where one leads without a reference
      Function caller = program.getFunctionManager().getFunctionAt(thunk);
      if (!Linkage.isStub(caller) && Linkage.behind(caller.getThunkedFunction(false)).equals(function)) {
        calls.functions.add(caller);
      }
    }
    for (Reference reference : References.incoming(function, monitor)) {
      Address source = reference.getFromAddress();
      if (References.isBranch(reference) && !uses.contains(reference) && !function.getBody().contains(source)
          && !reference.getToAddress().equals(function.getEntryPoint())) {
        calls.gap("The code at %s branches into the middle of this function, at %s.", source, reference.getToAddress());
      }
    }
    return calls;
  }

  private void addCaller(Function callee, Reference use) {
    Program program = callee.getProgram();
    Address source = use.getFromAddress();
    Instruction instruction = program.getListing().getInstructionAt(source);
    FlowType flow = instruction == null ? FlowType.INVALID : instruction.getFlowType();
    boolean branches = References.isBranch(use) || (flow.isCall() || flow.isJump())
        && (Linkage.slotTarget(program, use.getToAddress()) != null || Arrays.asList(instruction.getFlows()).contains(use.getToAddress()));
    Function caller = Resolver.containing(program, source);
    if (!branches) {
      gap("The function's address is taken at %s, so it may be called through a pointer.", source);
    } else if (caller == null) {
      gap("The call at %s is in no function.", source);
    } else if (flow.isCall() || !caller.equals(callee)) {
      functions.add(caller);
    }
  }

  static Calls callees(Function function, TaskMonitor monitor) throws CancelledException {
    Calls calls = new Calls("callees");
    if (function.isThunk()) {
      calls.addCallee(function.getThunkedFunction(false));
      return calls;
    }
    for (Instruction instruction : Code.instructions(function)) {
      monitor.checkCancelled();
      if (instruction.getFlowType().isCall() || instruction.getFlowType().isJump()) {
        calls.addCallees(function, instruction);
      }
    }
    return calls;
  }

  private void addCallees(Function caller, Instruction branch) {
    Program program = caller.getProgram();
    FlowType flow = branch.getFlowType();
    String verb = flow.isCall() ? "call" : "jump";
    boolean known = false;
    boolean throughSlot = false;
    boolean guessed = false;
    for (Reference reference : branch.getReferencesFrom()) {
      Address slotTarget = flow.isComputed() ? Linkage.slotTarget(program, reference.getToAddress()) : null;
      if (slotTarget == null && !References.isBranch(reference)) {
        continue;
      }
      known = true;
      throughSlot |= slotTarget != null;
      Address target = slotTarget == null ? reference.getToAddress() : slotTarget;
      boolean inside = caller.getBody().contains(target);
      if (inside && !(flow.isCall() && target.equals(caller.getEntryPoint()))) {
        continue;
      }
      Function callee = program.getFunctionManager().getFunctionAt(target);
      if (callee == null) {
        gap("The " + verb + " at %s leads to %s, where no function starts.", branch.getAddress(), target);
      } else {
        addCallee(callee);
        guessed |= flow.isComputed() && !Linkage.behind(callee).isExternal();
      }
    }
    if (!known) {
      gap("The " + verb + " at %s has no known destination.", branch.getAddress());
    } else if (guessed && !throughSlot) {
      gap("The " + verb + " at %s goes through a pointer, which may lead elsewhere too.", branch.getAddress());
    }
  }

  private void addCallee(Function callee) {
    functions.add(Linkage.isPlaceholder(callee) ? Linkage.behind(callee) : callee);
  }

  private void gap(String sentence, Address... addresses) {
    gaps.add(sentence.formatted(Arrays.stream(addresses).map(Addresses::format).toArray()));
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
}
