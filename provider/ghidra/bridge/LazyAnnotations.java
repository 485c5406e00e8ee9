package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressRange;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Function;
import ghidra.util.datastruct.LRUMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import rea.bridge.Annotations.Entry;

/** Applies to a bare program the annotations of just those addresses that one question looks at. An instance serves one transaction. */
final class LazyAnnotations {
  /** The facts of a set by their offset, and the length of each datum that has a type. */
  private record Index(NavigableMap<Long, List<Entry>> facts, NavigableMap<Long, Integer> typed) {}

  private static final int RECENT_SETS = 4;
  private static final Map<String, Index> CHECKED = Collections.synchronizedMap(new LRUMap<>(RECENT_SETS));
  private static final Set<String> OF_FUNCTION = Set.of("name", "signature", "parameters");

  final Annotator annotator;
  private final Surroundings surroundings;
  private final Index index;

  LazyAnnotations(Surroundings surroundings, Annotations annotations, Prototypes archives) {
    this.surroundings = surroundings;
    annotator = new Annotator(surroundings.program, new Addresses(surroundings.program), annotations, () -> archives, false);
    index = CHECKED.get(annotations.digest());
  }

  /** False until check has passed for the set. */
  boolean ready() {
    return index != null;
  }

  /** Finds the entries that cannot apply, as far as that needs no function laid out. */
  void check(Annotations annotations) throws Refusal {
    Index made = new Index(new TreeMap<>(Long::compareUnsigned), new TreeMap<>(Long::compareUnsigned));
    annotator.declareAll();
    annotations.facts().forEach((text, entries) -> entries.forEach(entry -> annotator.attempt(entry, () -> {
      Address address = annotator.mapped(text);
      long offset = address.getOffset();
      made.facts().put(offset, entries);
      if ((entry.variable() != null || entry.kind().equals("signature") || entry.kind().equals("parameters")) && surroundings.atlas.routineAt(offset) == null) {
        throw Annotator.noFunction(address);
      }
      if (entry.kind().equals("signature")) {
        annotator.types.signature(entry.body());
      } else if (entry.kind().equals("type") && entry.variable() != null) {
        annotator.types.whole(entry.body());
      } else if (entry.kind().equals("type")) {
        if (surroundings.atlas.routineAround(offset) != null) {
          throw Annotator.isCode(address);
        }
        made.typed().put(offset, Math.max(1, annotator.types.ofData(entry.body()).getLength()));
      }
    })));
    annotator.requireApplied();
    CHECKED.put(annotations.digest(), made);
  }

  private boolean apply(long offset, Predicate<Entry> wanted) {
    List<Entry> entries = index.facts().getOrDefault(offset, List.of()).stream().filter(wanted).toList();
    annotator.applyAt(surroundings.at(offset), entries);
    return !entries.isEmpty();
  }

  private static boolean showsInCallers(Entry entry) {
    return entry.variable() == null ? OF_FUNCTION.contains(entry.kind()) : entry.variable().startsWith(Places.PARAMETER);
  }

  void applyToFunction(Function function) {
    apply(function.getEntryPoint().getOffset(), LazyAnnotations::showsInCallers);
  }

  /** Applies the locals, labels and comments of a function that has been laid out, and reports whether it has any. */
  boolean applyToBody(Function function, AddressSetView reached) {
    long entry = function.getEntryPoint().getOffset();
    boolean any = false;
    for (AddressRange range : reached) {
      for (long offset : index.facts().subMap(range.getMinAddress().getOffset(), true, range.getMaxAddress().getOffset(), true).keySet()) {
        boolean starts = surroundings.atlas.routineAt(offset) != null;
        any |= apply(offset, fact -> !(starts && showsInCallers(fact)) && (fact.variable() == null || offset == entry));
      }
    }
    return any;
  }

  /** Returns where the annotated datum starts that holds an offset, or null. */
  Long datumAround(long offset) {
    Map.Entry<Long, Integer> datum = index.typed().floorEntry(offset);
    return datum != null && Long.compareUnsigned(offset - datum.getKey(), datum.getValue()) < 0 ? datum.getKey() : null;
  }

  void applyToData(long offset) {
    apply(offset, entry -> true);
  }
}
