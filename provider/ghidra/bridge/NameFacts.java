package rea.bridge;

import generic.jar.ResourceFile;
import ghidra.app.analyzers.Patterns;
import ghidra.app.cmd.function.ApplyFunctionSignatureCmd;
import ghidra.app.plugin.core.analysis.NoReturnFunctionAnalyzer;
import ghidra.app.plugin.core.analysis.rust.demangler.RustDemangler;
import ghidra.app.util.demangler.DemangledException;
import ghidra.app.util.demangler.DemangledFunction;
import ghidra.app.util.demangler.DemangledObject;
import ghidra.app.util.demangler.Demangler;
import ghidra.app.util.demangler.DemanglerOptions;
import ghidra.app.util.demangler.gnu.GnuDemangler;
import ghidra.app.util.demangler.gnu.GnuDemanglerFormat;
import ghidra.app.util.demangler.gnu.GnuDemanglerOptions;
import ghidra.app.util.demangler.microsoft.MicrosoftDemangler;
import ghidra.app.util.importer.MessageLog;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.data.FunctionDefinition;
import ghidra.program.model.lang.CompilerSpec;
import ghidra.program.model.lang.InjectPayload;
import ghidra.program.model.lang.InjectPayloadCallfixup;
import ghidra.program.model.lang.PcodeInjectLibrary;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.bytesearch.DittedBitSequence;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.InvalidInputException;
import ghidra.util.task.TaskMonitor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Applies to one symbol what Ghidra's analyzers conclude from a name: a prototype, a namespace, a call fixup, or that it does not return. */
final class NameFacts {
  private static final long DEMANGLER_SECONDS = 60;
  private static final Pattern GNU_NAME = Pattern.compile("_?_Z|_R[CIMNXY]|_GLOBAL_|DW\\.ref\\._Z");
  private static final Pattern RUST_NAME = Pattern.compile("_?_R[CIMNXY].*|_?_ZN.*17h\\p{XDigit}{16}E.*");
  private static final Pattern NAMING_PATTERN = Pattern.compile("<data>([^<]*)</data>\\s*(?:<align[^>]*>\\s*)?<funcstart[^>]*\\blabel=\"([^\"]+)\"");

  /** A compiler's helper, which Ghidra knows by its bytes. */
  private record Helper(DittedBitSequence bytes, String name) {}

  private final Program program;
  private final Prototypes prototypes;
  private final NoReturnFunctionAnalyzer noReturn = new NoReturnFunctionAnalyzer();
  private final Map<String, String> fixups = new HashMap<>();
  private final List<Helper> helpers = new ArrayList<>();

  NameFacts(Program program, Prototypes prototypes) throws Exception {
    this.program = program;
    this.prototypes = prototypes;
    PcodeInjectLibrary library = program.getCompilerSpec().getPcodeInjectLibrary();
    for (String fixup : library.getCallFixupNames()) {
      if (library.getPayload(InjectPayload.CALLFIXUP_TYPE, fixup) instanceof InjectPayloadCallfixup payload) {
        payload.getTargets().forEach(target -> fixups.put(target, fixup));
      }
    }
    for (ResourceFile file : Patterns.findPatternFiles(program, Patterns.getPatternDecisionTree())) {
      try (InputStream in = file.getInputStream()) {
        String xml = new String(in.readAllBytes(), StandardCharsets.UTF_8).replaceAll("(?s)<!--.*?-->", "");
        NAMING_PATTERN.matcher(xml).results().forEach(found -> helpers.add(new Helper(new DittedBitSequence(found.group(1), true), found.group(2))));
      }
    }
  }

  /** Returns the name of the compiler's helper that starts at an address, or null. */
  String helperAt(Address entry) {
    return helpers.stream().filter(helper -> matches(helper.bytes(), entry)).map(Helper::name).findFirst().orElse(null);
  }

  private boolean matches(DittedBitSequence pattern, Address start) {
    try {
      for (int i = 0; i < pattern.getSize(); i++) {
        if (!pattern.isMatch(i, program.getMemory().getByte(start.addWrap(i)) & 0xff)) {
          return false;
        }
      }
      return true;
    } catch (MemoryAccessException e) {
      return false;
    }
  }

  /** The function still has the name that the file gives it. */
  void apply(Function function) throws CancelledException {
    String name = function.getName();
    noReturn.added(program, new AddressSet(function.getEntryPoint()), TaskMonitor.DUMMY, new MessageLog());
    for (String prefix : List.of("__", "_", "")) {
      if (fixups.containsKey(prefix + name)) {
        function.setCallFixup(fixups.get(prefix + name));
      }
    }
    FunctionDefinition prototype = GNU_NAME.matcher(name).lookingAt() ? null : prototypes.of(name);
    if (prototype == null) {
      demangle(name, function.getEntryPoint(), true);
    } else {
      boolean neverReturns = function.hasNoReturn();
      new ApplyFunctionSignatureCmd(function.getEntryPoint(), prototype, SourceType.IMPORTED).applyTo(program);
      function.setNoReturn(neverReturns || function.hasNoReturn());
    }
  }

  /** Leaves alone a name that is not mangled. On Windows, even a C function's may be. */
  void demangle(String name, Address address, boolean isFunction) {
    Demangler demangler;
    DemanglerOptions options;
    if (BareProgram.isRust(program) && RUST_NAME.matcher(name).matches()) {
      demangler = new RustDemangler();
      options = demangler.createDefaultOptions();
      options.setApplyCallingConvention(program.getCompilerSpec().getCallingConvention(CompilerSpec.CALLING_CONVENTION_rustcall) != null);
    } else if (GNU_NAME.matcher(name).lookingAt()) {
      demangler = new GnuDemangler();
      options = new GnuDemanglerOptions(GnuDemanglerFormat.AUTO, false, DEMANGLER_SECONDS);
    } else if (new MicrosoftDemangler().canDemangle(program)) {
      demangler = new MicrosoftDemangler();
      options = demangler.createDefaultOptions();
    } else {
      return;
    }
    options.setDemangleOnlyKnownPatterns(false);
    options.setDoDisassembly(false);
    try {
      DemangledObject demangled = demangle(demangler, options, name, address);
      if (demangled instanceof DemangledFunction && !isFunction) { // it would make a function there
        program.getSymbolTable().createLabel(address, demangled.getName(),
            DemangledObject.createNamespace(program, demangled.getNamespace(), program.getGlobalNamespace(), true), SourceType.ANALYSIS).setPrimary();
      } else if (demangled != null) {
        demangled.applyTo(program, address, options, TaskMonitor.DUMMY);
      }
    } catch (Decompilers.Lost e) {
      throw e;
    } catch (Exception e) {
      // As in Ghidra's analysis, a name that cannot be parsed or applied stays mangled.
    }
  }

  /** Names a class's table of virtual functions, given the name in its run-time type information, such as ".?AVexception@std@@". */
  void nameVirtualTable(Address table, String typeName) {
    Demangler demangler = new MicrosoftDemangler();
    try {
      DemangledObject demangled = demangle(demangler, demangler.createDefaultOptions(), "??_7" + typeName.substring(".?AV".length()) + "6B@", table);
      program.getSymbolTable().createLabel(table, "vftable",
          DemangledObject.createNamespace(program, demangled.getNamespace(), program.getGlobalNamespace(), false), SourceType.IMPORTED);
    } catch (DemangledException | InvalidInputException | RuntimeException e) {
      // The table keeps a made-up name.
    }
  }

  /** All programs share one demangling process. Losing it is an accident, which must not show in an answer. */
  private DemangledObject demangle(Demangler demangler, DemanglerOptions options, String name, Address address) throws DemangledException {
    synchronized (NameFacts.class) {
      try {
        return demangler.demangle(demangler.createMangledContext(name, options, program, address));
      } catch (DemangledException e) {
        if (e.getCause() instanceof IOException || demangler instanceof GnuDemangler && !e.isInvalidMangledName()) {
          throw new Decompilers.Lost("the demangler was lost on the name at " + Addresses.format(address));
        }
        throw e;
      }
    }
  }
}
