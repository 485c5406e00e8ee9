package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.block.BasicBlockModel;
import ghidra.program.model.block.CodeBlock;
import ghidra.program.model.block.CodeBlockIterator;
import ghidra.program.model.block.CodeBlockReference;
import ghidra.program.model.block.CodeBlockReferenceIterator;
import ghidra.program.model.listing.CommentType;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Listing;
import ghidra.program.model.pcode.PcodeOp;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the listing holds for a function's body. */
final class Code {
  private Code() {}

  static Iterable<Instruction> instructions(Function function) {
    return function.isExternal() ? List.of() : function.getProgram().getListing().getInstructions(function.getBody(), true);
  }

  static List<String> assembly(Function function, TaskMonitor monitor) throws CancelledException {
    List<String> lines = new ArrayList<>();
    for (Instruction instruction : instructions(function)) {
      monitor.checkCancelled();
      StringBuilder line = new StringBuilder(Addresses.format(instruction.getAddress()));
      line.append(": ").append(instruction.getMnemonicString());
      for (int i = 0; i < instruction.getNumOperands(); i++) {
        line.append(i == 0 ? " " : ", ").append(instruction.getDefaultOperandRepresentation(i));
      }
      lines.add(line.toString());
    }
    return lines;
  }

  /** How many RETURN operations the instruction's own p-code has, whatever its flow was overridden to. */
  static int returns(Instruction instruction) {
    return (int) Arrays.stream(instruction.getPcode()).filter(op -> op.getOpcode() == PcodeOp.RETURN).count();
  }

  static JsonArray basicBlocks(Function function, TaskMonitor monitor) throws CancelledException {
    AddressSetView body = Identities.extent(function);
    SortedMap<Address, JsonObject> blocks = new TreeMap<>();
    CodeBlockIterator found = new BasicBlockModel(function.getProgram()).getCodeBlocksContaining(body, monitor);
    while (!body.isEmpty() && found.hasNext()) {
      CodeBlock block = found.next();
      SortedSet<Address> successors = new TreeSet<>();
      CodeBlockReferenceIterator destinations = block.getDestinations(monitor);
      while (destinations.hasNext()) {
        CodeBlockReference destination = destinations.next();
        if (!destination.getFlowType().isCall() && body.contains(destination.getDestinationAddress())) {
          successors.add(destination.getDestinationAddress());
        }
      }
      blocks.put(block.getMinAddress(), Json.object(
          "start", block.getMinAddress(), "end", Addresses.after(block.getMaxAddress()), "successors", successors));
    }
    // A cancelled block model can end early without saying so.
    monitor.checkCancelled();
    return Json.array(blocks.values(), block -> block);
  }

  static List<JsonObject> comments(Function function) {
    List<JsonObject> comments = new ArrayList<>();
    if (function.isExternal()) {
      return comments;
    }
    Listing listing = function.getProgram().getListing();
    for (Address address : listing.getCommentAddressIterator(function.getBody(), true)) {
      for (CommentType type : CommentType.values()) {
        String text = listing.getComment(type, address);
        if (text != null) {
          comments.add(Json.object("address", address, "kind", type == CommentType.EOL ? "inline" : "comment", "text", text));
        }
      }
    }
    return comments;
  }
}
