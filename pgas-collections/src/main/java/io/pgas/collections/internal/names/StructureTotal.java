package io.pgas.collections.internal.names;

import io.pgas.collections.internal.names.Inventory.Part;
import io.pgas.collections.internal.names.Registration.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The sum of a structure's parts.
 *
 * @param isComplete false if a heap that may have a part is left out
 */
public record StructureTotal(Descriptor descriptor, long reservedBytes, Counts counts, boolean isComplete) {
    /** Returns the structures in those ranks' heaps, one for each name and in the order of the names. Those that have ended are left out. */
    static List<StructureTotal> of(Map<Integer, Inventory> heaps) {
        Map<Descriptor, List<Part>> parts = new LinkedHashMap<>();
        for (Inventory heap : heaps.values()) {
            heap.parts()
                    .forEach(part -> parts.computeIfAbsent(part.descriptor(), _ -> new ArrayList<>())
                            .add(part));
        }
        Map<String, StructureTotal> byName = new TreeMap<>();
        parts.forEach((descriptor, found) -> {
            if (exists(found)) {
                byName.putIfAbsent(descriptor.name(), sum(descriptor, found, heaps));
            }
        });
        return List.copyOf(byName.values());
    }

    /** Returns the ranks or shards over which it is placed. */
    public List<Integer> places() {
        return places(descriptor).boxed().toList();
    }

    private static boolean exists(List<Part> parts) {
        return parts.stream().noneMatch(part -> part.stage() == Stage.DYING)
                && parts.stream().anyMatch(part -> part.stage() != Stage.TENTATIVE);
    }

    private static StructureTotal sum(Descriptor descriptor, List<Part> parts, Map<Integer, Inventory> heaps) {
        return new StructureTotal(
                descriptor,
                parts.stream().mapToLong(Part::reservedBytes).sum(),
                parts.stream().map(Part::counts).reduce(Counts.NONE, Counts::plus),
                places(descriptor).allMatch(heaps::containsKey));
    }

    private static IntStream places(Descriptor descriptor) {
        return IntStream.range(
                descriptor.placement().firstRank(), descriptor.placement().endRank());
    }
}
