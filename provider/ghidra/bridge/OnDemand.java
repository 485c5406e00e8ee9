package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Program;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Answers the questions that need a decompiler about a target that Ghidra has neither loaded nor analysed. */
final class OnDemand implements Server.Answers {
  /** Each has a copy of the target's memory, so a further one is made only when a question has had to wait. */
  private static final int MAX_WORKBENCHES = Math.min(4, Runtime.getRuntime().availableProcessors());
  private static final int PATIENCE_MILLISECONDS = 100;

  private final Atlas atlas;
  private final Prototypes prototypes;
  private final Studies studies;
  private final BlockingDeque<Workbench> idle = new LinkedBlockingDeque<>();
  private final Semaphore unmade = new Semaphore(MAX_WORKBENCHES - 1);

  OnDemand(JsonObject header, Progress progress) throws Exception {
    progress.enter("open", "laying out the file's memory");
    atlas = Atlas.read(header);
    Program program = BareProgram.of(atlas);
    prototypes = new Prototypes(program);
    studies = new Studies(atlas, prototypes);
    idle.add(new Workbench(atlas, program, prototypes, studies));
  }

  @Override
  public JsonElement handle(String operation, JsonObject parameters, TaskMonitor monitor) throws Refusal, CancelledException {
    Workbench workbench = take(monitor);
    try {
      return workbench.answer(trial -> switch (operation) {
        case "decompile" -> decompile(trial, parameters, monitor);
        case "inspect_native_data_type" -> dataType(trial.surroundings, parameters, monitor);
        default -> throw Refusal.invalid("The bridge has no operation named \"" + operation + "\".");
      }, monitor);
    } finally {
      idle.addFirst(workbench);
    }
  }

  private Workbench take(TaskMonitor monitor) throws CancelledException {
    try {
      while (true) {
        Workbench workbench = idle.pollFirst(PATIENCE_MILLISECONDS, TimeUnit.MILLISECONDS);
        if (workbench != null) {
          return workbench;
        }
        monitor.checkCancelled();
        if (unmade.tryAcquire()) {
          return new Workbench(atlas, BareProgram.of(atlas), prototypes, studies);
        }
      }
    } catch (CancelledException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("cannot make another copy of the program", e);
    }
  }

  private static JsonObject decompile(Workbench.Trial trial, JsonObject parameters, TaskMonitor monitor) throws Refusal, UsrException {
    FunctionLayout layout = trial.layOut(address(trial.surroundings, parameters).getOffset());
    Decompilers.Decompiled decompiled = trial.decompile(layout);
    if (decompiled == null) {
      return Json.object("pseudocode", null);
    }
    JsonObject reply = Json.object(
        "pseudocode", decompiled.text().code(),
        "warnings", decompiled.text().warnings(),
        "reached", Json.array(layout.reached, range -> Json.object("start", Long.toString(range.getMinAddress().getOffset()), "length", range.getLength())));
    return !parameters.get("facets").getAsBoolean() ? reply : Json.with(reply,
        "signature", Identities.signature(layout.function),
        "locals", Identities.locals(layout.function),
        "native_api", NativeApi.of(layout.function, decompiled, monitor),
        "native_value_flow", ValueFlow.of(decompiled.high()));
  }

  private static JsonObject dataType(Surroundings surroundings, JsonObject parameters, TaskMonitor monitor) throws Refusal, UsrException {
    if (parameters.has("address")) {
      Address address = address(surroundings, parameters);
      if (address.equals(surroundings.program.getImageBase())) {
        FileHeader.define(surroundings);
      }
      surroundings.show(address);
      return DataTypes.at(surroundings.program, address);
    }
    // An analysed program has the types that the prototypes of its imports use.
    for (int number = 1; number <= surroundings.atlas.importCount(); number++) {
      monitor.checkCancelled();
      surroundings.imported(number);
    }
    return DataTypes.named(surroundings.program, Json.text(parameters, "type"));
  }

  private static Address address(Surroundings surroundings, JsonObject parameters) throws Refusal {
    return new Addresses(surroundings.program).parse(Json.text(parameters, "address"));
  }
}
