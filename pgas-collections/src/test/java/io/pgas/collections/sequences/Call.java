package io.pgas.collections.sequences;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Elements;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** One operation, as it is done to a real chain and to a sequential model of it. */
record Call<C>(String name, Function<C, Object> real, Function<List<Long>, Object> model) {
    static <C extends Chain> Call<C> contains(long item) {
        return new Call<>("contains " + item, chain -> elements(chain).contains(item), model -> model.contains(item));
    }

    static <C extends Chain> Call<C> remove(long item) {
        return new Call<>("remove " + item, chain -> elements(chain).remove(item), model -> model.remove(item));
    }

    /** Removes through an iterator, which resumes from a node that it does not hold, and says nothing of the outcome. */
    static <C extends Chain> Call<C> iterateAndRemove(long item) {
        return new Call<>(
                "iterate and remove " + item,
                chain -> {
                    for (Iterator<Long> items = elements(chain).iterator(); items.hasNext(); ) {
                        if (items.next() == item) {
                            items.remove();
                        }
                    }
                    return "done";
                },
                model -> {
                    model.remove(item);
                    return "done";
                });
    }

    static <C extends Chain> Call<C> contents() {
        return new Call<>("contents", chain -> elements(chain).copy(), ArrayList::new);
    }

    void runOn(C chain) {
        var _ = real.apply(chain);
    }

    void runOnModel(List<Long> items) {
        var _ = model.apply(items);
    }

    private static Elements<Long> elements(Chain chain) {
        return new Elements<>(chain, Codec.LONG);
    }

    @Override
    public String toString() {
        return name;
    }
}
