package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Reference;
import ghidra.program.model.symbol.Symbol;
import java.util.List;
import java.util.SortedSet;

/** xrefs and find_uses. The Go type result.Uses says which references belong to an address. */
final class Uses {
  private Uses() {}

  static List<Address> xrefs(Program program, Address address) throws Refusal {
    return of(program, address).stream().map(Reference::getFromAddress).distinct().toList();
  }

  static JsonObject find(Program program, Address address) throws Refusal {
    SortedSet<Reference> uses = of(program, address);
    if (isPointer(program, address)) {
      addTableUses(program, address, uses);
    }
    Data string = Inventory.stringData(program, address);
    return Json.object("address", address, "uses", Json.array(uses, use -> {
      JsonObject row = Json.object("source_address", use.getFromAddress(), "target_address", use.getToAddress());
      Address target = use.getToAddress();
      boolean tail = string != null && string.contains(target) && !target.equals(string.getAddress());
      return tail ? Json.with(row, "text", Inventory.textAt(program, target)) : row;
    }).asList().stream().distinct().toList());
  }

  private static SortedSet<Reference> of(Program program, Address address) throws Refusal {
    if (address.isStackAddress() || address.isRegisterAddress()) {
      throw Refusal.invalid(Addresses.format(address)
          + " means something only inside one function. Ask for that function's references.");
    }
    if (!address.isMemoryAddress() && !address.isExternalAddress()) {
      return References.none();
    }
    SortedSet<Reference> uses = Linkage.uses(program, Linkage.behind(program, address));
    Data string = Inventory.stringData(program, address);
    if (string != null && string.getAddress().equals(address)) {
      AddressSet bytes = new AddressSet(address, string.getMaxAddress());
      for (Address tail : program.getReferenceManager().getReferenceDestinationIterator(bytes, true)) {
        // A linker lets "" share the terminator of any string, which is no use of that string.
        if (!tail.equals(address) && Inventory.textAt(program, tail) != null) {
          uses.addAll(Linkage.uses(program, tail));
        }
      }
    }
    return uses;
  }

  private static boolean isPointer(Program program, Address address) {
    return program.getMemory().contains(address) && program.getListing().getInstructionContaining(address) == null
        && program.getReferenceManager().hasReferencesFrom(address) && Linkage.slotTarget(program, address) == null;
  }

  /** Code that indexes a table refers only to its start. Code that reads another element says nothing of this one. */
  private static void addTableUses(Program program, Address pointer, SortedSet<Reference> uses) {
    Data holder = program.getListing().getDefinedDataContaining(pointer);
    Symbol name = holder == null ? null : program.getSymbolTable().getPrimarySymbol(holder.getAddress());
    boolean sized = name != null && !name.isDynamic() && holder.getNumComponents() > 0;
    Address floor = sized ? holder.getAddress() : program.getMemory().getBlock(pointer).getStart();
    // Given a set of addresses, Ghidra's iterator does not run backwards.
    for (Address start : program.getReferenceManager().getReferenceDestinationIterator(pointer, false)) {
      if (!start.hasSameAddressSpace(floor) || start.compareTo(floor) < 0) {
        return;
      }
      List<Reference> taken = Linkage.uses(program, start).stream().filter(use -> takesAddress(use, start)).toList();
      if (!taken.isEmpty()) {
        uses.addAll(taken);
        if (!sized) {
          return;
        }
      }
    }
  }

  private static boolean takesAddress(Reference use, Address target) {
    boolean access = use.getReferenceType().isRead() || use.getReferenceType().isWrite();
    return !access || !use.getToAddress().equals(target); // reading a slot takes the address in it
  }
}
