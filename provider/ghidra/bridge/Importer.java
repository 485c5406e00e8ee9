package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import db.DBHandle;
import ghidra.app.plugin.core.analysis.AutoAnalysisManager;
import ghidra.app.script.GhidraScriptUtil;
import ghidra.app.services.Analyzer;
import ghidra.app.util.importer.ProgramLoader;
import ghidra.app.util.opinion.BinaryLoader;
import ghidra.app.util.opinion.LoadException;
import ghidra.app.util.opinion.LoadResults;
import ghidra.formats.gfilesystem.FSRL;
import ghidra.framework.data.OpenMode;
import ghidra.framework.options.Options;
import ghidra.program.database.ProgramDB;
import ghidra.program.model.address.Address;
import ghidra.program.model.lang.CompilerSpecID;
import ghidra.program.model.lang.CompilerSpecNotFoundException;
import ghidra.program.model.lang.LanguageDescription;
import ghidra.program.model.lang.LanguageID;
import ghidra.program.model.lang.LanguageNotFoundException;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.util.DefaultLanguageService;
import ghidra.program.util.GhidraProgramUtilities;
import ghidra.util.classfinder.ClassSearcher;
import java.io.File;
import java.io.IOException;

/**
 * Imports and analyses a target with the steps of Ghidra's HeadlessAnalyzer. The program belongs
 * to no project, so it has no lock file and no rule about its folder's name applies.
 */
final class Importer {
  /** An open program; analyzed is false when it came from the store. gaps says which analyzers fell short. */
  record Opened(Program program, Source source, boolean analyzed, JsonElement gaps) {}

  /** An import that cannot succeed, with the error code that tells the Go side why. */
  static final class Rejected extends Exception {
    final String code;

    Rejected(String code, String message) {
      super(message);
      this.code = code;
    }
  }

  private static final File DATABASE = new File("program.db").getAbsoluteFile();
  /** The option that holds what we add to the database, so that a stored program needs no second file. */
  private static final String NOTES = "rea";

  private final Job job;
  private final Log log;
  private final Progress progress;

  Importer(Job job, Log log, Progress progress) {
    this.job = job;
    this.log = log;
    this.progress = progress;
  }

  /**
   * Answers always come from the saved database, never from the objects that analysis left in
   * memory, so a fresh program and a stored one cannot differ.
   */
  Opened open() throws Exception {
    if (job.file() != null) {
      analyzeAndSave(new File(job.file()).getAbsoluteFile());
    }
    progress.enter("open", "opening the analysed program");
    Program program = new ProgramDB(new DBHandle(DATABASE), OpenMode.UPDATE, progress, this);
    JsonObject notes = JsonParser.parseString(program.getOptions(NOTES).getString(NOTES, null)).getAsJsonObject();
    Source source = new Source(notes.get("document").getAsString(), notes.get("importedSha256").getAsString(),
      notes.get("sliceOffset").getAsLong());
    return new Opened(program, source, job.file() != null, notes.get("gaps"));
  }

  private void analyzeAndSave(File file) throws Exception {
    progress.enter("import", "reading the file");
    checkSettings();
    Thread stringModel = Startup.loadStringModel();
    if (job.scripts()) {
      // Without the script host, an analyzer that runs a script only logs a warning.
      GhidraScriptUtil.acquireBundleHostReference();
    }
    LostWork lostWork = new LostWork(log, progress, job.watchable());
    try (LoadResults<Program> loaded = load(file)) {
      ProgramDB program = (ProgramDB) loaded.getPrimaryDomainObject(this);
      if (program.getMemory().getAllInitializedAddressSet().isEmpty()) {
        throw new Rejected("unsupported_target", "it has no code or data to load");
      }
      stringModel.join();
      analyze(program, lostWork);
      progress.enter("open", "saving the analysis");
      program.getDBHandle().saveAs(DATABASE, false, progress);
      program.release(this);
    }
    file.delete();
  }

  private void checkSettings() throws Rejected {
    for (String name : job.disabledAnalyzers()) {
      if (ClassSearcher.getInstances(Analyzer.class).stream().noneMatch(a -> a.getName().equals(name))) {
        throw new Rejected("unknown_analyzer", name);
      }
    }
    if (job.language() == null) {
      return;
    }
    try {
      LanguageDescription language = DefaultLanguageService.getLanguageService()
          .getLanguageDescription(new LanguageID(job.language()));
      if (job.compiler() != null) {
        language.getCompilerSpecDescriptionByID(new CompilerSpecID(job.compiler()));
      }
    } catch (LanguageNotFoundException e) {
      throw new Rejected(job.entryPoint() == null ? "unknown_language" : "unknown_architecture", job.language());
    } catch (CompilerSpecNotFoundException e) {
      throw new Rejected("unknown_compiler", job.compiler());
    }
  }

  private LoadResults<Program> load(File file) throws Exception {
    ProgramLoader.Builder loader = ProgramLoader.builder()
        .source(file)
        .language(job.language())
        .compiler(job.compiler())
        .monitor(progress);
    Isolation.apply(loader);
    if (job.entryPoint() != null) {
      Address base = RawImage.place(DefaultLanguageService.getLanguageService().getLanguage(new LanguageID(job.language())), job.entryPoint(), file.length());
      loader.loaders(BinaryLoader.class).addLoaderArg("-loader-baseAddr", base.toString());
    }
    try {
      return loader.load();
    } catch (LoadException e) {
      throw new Rejected("unsupported_target", e.getMessage());
    }
  }

  private void analyze(Program program, LostWork lostWork) throws Exception {
    progress.enter("analysis", "starting the analyzers");
    AutoAnalysisManager manager = AutoAnalysisManager.getAnalysisManager(program);
    Outline outline = Outline.read(program);
    MissingCode missingCode = new MissingCode(program, outline, progress);
    manager.addListener(log);
    manager.initializeOptions();
    File debugFile = job.debugFile() == null ? null : new File(job.debugFile()).getAbsoluteFile();
    var goExits = program.withTransaction("Go", () -> GoExits.mark(program, outline, progress));
    program.withTransaction("Analysis", () -> {
      if (debugFile != null) {
        DebugFile.offer(program, debugFile);
      }
      Options options = program.getOptions(Program.ANALYSIS_PROPERTIES);
      progress.expectAnalyzers(options.getOptionNames());
      job.disabledAnalyzers().stream().filter(options::contains).forEach(name -> options.setBoolean(name, false));
      Demanglers.relaxClockLimit(options);
      if (job.entryPoint() != null) {
        RawImage.seed(program, job, progress);
      }
      manager.initializeOptions();
      manager.reAnalyzeAll(null);
      manager.startAnalysis(progress, false);
      for (int round = 0; round < MissingCode.MAX_ROUNDS && missingCode.add(); round++) {
        program.flushEvents();
        manager.startAnalysis(progress, false);
      }
      GhidraProgramUtilities.markProgramAnalyzed(program);
      requireComplete(program);
    });
    manager.dispose();
    if (debugFile != null) {
      DebugFile.requireUsed(program, debugFile);
    }
    program.withTransaction("No-return repair", () -> {
      NoReturnRepair.run(program, goExits, progress);
      missingCode.adopt();
      MissingText.add(program, outline, progress);
      Imports.keep(program, outline);
      MissingLinks.add(program, outline, progress);
      undoMends(program);
      forgetFolder(program);
      lostWork.finish();
      JsonObject gaps = Json.object("crashed", log.failedAnalyzers(), "unfinished", lostWork.unfinished(), "damage", lostWork.damage());
      program.getOptions(NOTES).setString(NOTES, Json.with(job.source(), "gaps", gaps).toString());
      requireComplete(program);
    });
  }

  /** A stored program may go to other machines, and the loader has noted where the file was on this one. */
  private void forgetFolder(Program program) {
    program.setExecutablePath(job.file());
    program.getOptions(Program.PROGRAM_INFO).removeOption(FSRL.FSRL_OPTION_NAME);
  }

  /** The loader was given mended headers. Memory shows the file's own. */
  private void undoMends(Program program) throws MemoryAccessException {
    for (var stored : job.storedBytes().entrySet()) {
      for (Address address : program.getMemory().locateAddressesForFileOffset(stored.getKey())) {
        program.getMemory().setByte(address, stored.getValue());
      }
    }
  }

  /** Ghidra's analysis returns normally even when it gave up. */
  private void requireComplete(Program program) throws IOException {
    if (log.hostFault() != null || program.hasTerminatedTransaction()) {
      throw new IOException("the analysis was cut short", log.hostFault());
    }
  }
}
