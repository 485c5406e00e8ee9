package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.data.CharsetSettingsDefinition;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.StringDataInstance;
import ghidra.program.model.data.StringDataType;
import ghidra.program.model.data.TerminatedStringDataType;
import ghidra.program.model.data.TerminatedUnicode32DataType;
import ghidra.program.model.data.TerminatedUnicodeDataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.listing.CodeUnit;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Listing;
import ghidra.program.model.listing.Program;
import ghidra.program.model.util.CodeUnitInsertionException;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;

/** Gives an analysed program the strings, and the uses of strings, that the outline has and it lacks. */
final class MissingText {
  /** The bytes of a number can pass for text of up to this length. */
  private static final int LONGEST_NUMBER = 8;

  private MissingText() {}

  static void add(Program program, Outline outline, TaskMonitor monitor) throws CancelledException {
    for (Outline.Text text : outline.texts) {
      monitor.checkCancelled();
      define(program, outline.at(text.address), text);
    }
    for (int i = 0; i < outline.textUses.length; i += 2) {
      monitor.checkCancelled();
      Address target = outline.at(outline.textUses[i + 1]);
      if (Inventory.textAt(program, target) != null) {
        MissingLinks.addPointer(program, outline.at(outline.textUses[i]), target);
      }
    }
  }

  static void define(Program program, Address start, Outline.Text text) {
    Listing listing = program.getListing();
    Address last = start.addWrap(text.length - 1);
    if (last.compareTo(start) < 0 || !program.getMemory().getLoadedAndInitializedAddressSet().contains(start, last)) {
      return;
    }
    AddressSet bytes = new AddressSet(start, last);
    CodeUnit first = listing.getCodeUnitContaining(start);
    if (first instanceof Data same && StringDataInstance.isString(same) && same.getAddress().equals(start)
        && StringDataInstance.getStringDataInstance(same).getStringLength() == text.length) {
      setCharset(same, text);
      return;
    }
    if (!(first instanceof Data leading) || leading.isDefined() && !mayReplace(leading, bytes, text) || listing.getInstructions(bytes, true).hasNext()) {
      return;
    }
    for (Data data : listing.getDefinedData(bytes, true)) {
      if (!mayReplace(data, bytes, text)) {
        return;
      }
    }
    DataType type = switch (text.encoding) {
      case "UTF-16" -> TerminatedUnicodeDataType.dataType;
      case "UTF-32" -> TerminatedUnicode32DataType.dataType;
      default -> text.terminated ? TerminatedStringDataType.dataType : StringDataType.dataType;
    };
    try {
      listing.clearCodeUnits(start, last, false);
      setCharset(listing.createData(start, type, text.length), text);
    } catch (CodeUnitInsertionException e) {
      // The bytes stay undefined, and search_bytes finds them.
    }
  }

  /** Ghidra reads every string of single bytes as ASCII. */
  private static void setCharset(Data string, Outline.Text text) {
    if (text.encoding.equals("UTF-8")) {
      CharsetSettingsDefinition.CHARSET.setCharset(string, text.encoding);
    }
  }

  /** A string gives way to one that holds it and more, and so does the mere size of a read. */
  private static boolean mayReplace(Data data, AddressSet bytes, Outline.Text text) {
    if (StringDataInstance.isString(data)) {
      // Ghidra's string may take in the padding after the terminator.
      return bytes.contains(data.getMinAddress()) && (text.terminated || bytes.contains(data.getMaxAddress()));
    }
    return Undefined.isUndefined(data.getDataType()) && (data.getLength() == 1 || data.isArray() || bytes.getNumAddresses() > LONGEST_NUMBER + 1);
  }
}
