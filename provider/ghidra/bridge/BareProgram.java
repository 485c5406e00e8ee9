package rea.bridge;

import generic.jar.ResourceFile;
import ghidra.app.plugin.core.analysis.rust.RustConstants;
import ghidra.app.plugin.prototype.MicrosoftCodeAnalyzerPlugin.TEBAnalyzer;
import ghidra.app.util.importer.MessageLog;
import ghidra.app.util.opinion.BinaryLoader;
import ghidra.app.util.opinion.ElfLoader;
import ghidra.app.util.opinion.MachoLoader;
import ghidra.app.util.opinion.PeLoader;
import ghidra.framework.Application;
import ghidra.program.database.ProgramDB;
import ghidra.program.database.SpecExtension;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.lang.CompilerSpecID;
import ghidra.program.model.lang.Language;
import ghidra.program.model.lang.LanguageID;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.Memory;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.program.util.DefaultLanguageService;
import ghidra.util.task.TaskMonitor;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;

/** Makes a program that has the target's memory and nothing else, with none of the work of Ghidra's loaders. */
final class BareProgram {
  /** Since 12.2, Ghidra keeps what it knows of Rust here. */
  private static final String RUST_MODULE = "Rust";

  private BareProgram() {}

  private static String formatName(Atlas atlas) {
    return switch (atlas.format) {
      case "elf" -> ElfLoader.ELF_NAME;
      case "pe" -> PeLoader.PE_NAME;
      case "mach-o" -> MachoLoader.MACH_O_NAME;
      default -> BinaryLoader.BINARY_NAME;
    };
  }

  static Program of(Atlas atlas) throws Exception {
    Language language = DefaultLanguageService.getLanguageService().getLanguage(new LanguageID(atlas.language));
    Program program = new ProgramDB("target", language, language.getCompilerSpecByID(new CompilerSpecID(atlas.compilerSpec)), atlas);
    program.setEventsEnabled(false);
    program.withTransaction("Memory", () -> {
      program.setExecutableFormat(formatName(atlas));
      program.setCompiler(atlas.compiler);
      program.setImageBase(language.getDefaultSpace().getAddress(atlas.base), true);
      addBlocks(program, atlas);
      if (isRust(program)) {
        addRustConventions(program, atlas);
      }
      TEBAnalyzer threadBlock = new TEBAnalyzer();
      if (threadBlock.canAnalyze(program)) {
        threadBlock.added(program, null, TaskMonitor.DUMMY, new MessageLog());
      }
    });
    program.clearUndo();
    return program;
  }

  private static void addBlocks(Program program, Atlas atlas) throws Exception {
    Memory memory = program.getMemory();
    AddressSpace space = program.getAddressFactory().getDefaultAddressSpace();
    try (InputStream bytes = Files.newInputStream(Atlas.MEMORY)) {
      for (Atlas.Block block : atlas.blocks) {
        Address start = space.getAddress(block.start);
        MemoryBlock made = block.filled
            ? memory.createInitializedBlock("at_" + start, start, bytes, block.size, TaskMonitor.DUMMY, false)
            : memory.createUninitializedBlock("at_" + start, start, block.size, false);
        made.setPermissions(true, block.writable, block.executable);
      }
    }
    if (atlas.placeholders != 0) {
      long size = (long) atlas.importCount() * program.getDefaultPointerSize();
      MemoryBlock external = memory.createUninitializedBlock(MemoryBlock.EXTERNAL_BLOCK_NAME, space.getAddress(atlas.placeholders), size, false);
      external.setWrite(true);
      external.setArtificial(true);
    }
  }

  static boolean isRust(Program program) {
    return program.getCompiler().equals(RustConstants.RUST_COMPILER);
  }

  /** The class that does this for Ghidra's loaders is not in every release. */
  private static void addRustConventions(Program program, Atlas atlas) throws Exception {
    String system = atlas.format.equals("pe") ? RustConstants.RUST_EXTENSIONS_WINDOWS : RustConstants.RUST_EXTENSIONS_UNIX;
    String platform = system + program.getLanguage().getLanguageDescription().getSize();
    String processor = program.getLanguage().getProcessor().toString();
    ResourceFile folder;
    try {
      folder = Application.getModuleRootDir(RUST_MODULE) != null && processor.equals("x86")
          ? Application.getModuleDataSubDirectory(RUST_MODULE, "extensions/" + platform)
          : Application.getModuleDataSubDirectory(processor, RustConstants.RUST_EXTENSIONS_PATH + platform);
    } catch (FileNotFoundException e) {
      return; // this Ghidra has none for the processor
    }
    for (ResourceFile file : Arrays.stream(folder.listFiles()).sorted().toList()) {
      try (InputStream xml = file.getInputStream()) {
        new SpecExtension(program).addReplaceCompilerSpecExtension(new String(xml.readAllBytes(), StandardCharsets.UTF_8), TaskMonitor.DUMMY);
      }
    }
  }
}
