package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Call.result;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.CONTAINS;
import static io.pgas.testing.model.Verb.DELETE;
import static io.pgas.testing.model.Verb.IS_EMPTY;
import static io.pgas.testing.model.Verb.STIR;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.list.ListPart;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.util.List;
import java.util.stream.IntStream;

/** A list on two ranks, each process appending on its own. */
public final class ListTrial extends Trial {
    static final List<Verb> VERBS = List.of(APPEND, APPEND, APPEND, DELETE, DELETE, CONTAINS, IS_EMPTY, STIR);

    static final List<Scenario> SCENARIOS = List.of(
            // Two ranks append behind one node.
            Scenario.after(Call.of(APPEND, 1)).lane(Call.of(APPEND, 2)).lane(Call.of(APPEND, 3)),
            // The last node goes while another is linked behind it.
            Scenario.after(Call.of(APPEND, 1))
                    .lane(Call.of(DELETE, 1), Call.of(IS_EMPTY))
                    .lane(Call.of(APPEND, 2)),
            // Neighbours are unlinked at once.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2), Call.of(APPEND, 3))
                    .lane(Call.of(DELETE, 1))
                    .lane(Call.of(DELETE, 2), Call.of(CONTAINS, 1)),
            // A walker's node is freed, and its block and slot reused.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2), Call.of(APPEND, 3))
                    .lane(Call.of(DELETE, 2), Call.of(APPEND, 4))
                    .lane(Call.of(CONTAINS, 3)));

    /** Each has a lane that moves every node. */
    static final List<Scenario> MOVES = List.of(
            Scenario.after(Call.of(APPEND, 1)).lane(Call.of(STIR)).lane(Call.of(DELETE, 1), Call.of(IS_EMPTY)),
            Scenario.after(Call.of(APPEND, 1)).lane(Call.of(APPEND, 2)).lane(Call.of(STIR)),
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(STIR))
                    .lane(Call.of(STIR), Call.of(DELETE, 1)));

    private static final int RANKS = 2;
    private static final int KIND = ListKind.INSTANCE.poolKind();

    private final long[] tokens = IntStream.range(0, RANKS)
            .mapToLong(rank -> processes.getFirst().pools(rank).create(KIND).token())
            .toArray();

    private final List<LinkedChain> lists = handles(process -> {
        @SuppressWarnings("unchecked")
        Shard<ListPart>[] parts = IntStream.range(0, RANKS)
                .mapToObj(rank -> new Shard<>(process, rank, ListOperations.TABLE, () -> tokens[rank], 0))
                .toArray(Shard[]::new);
        for (Shard<ListPart> part : parts) {
            part.open(null);
        }
        return new LinkedChain(parts, 0, process.rank());
    });

    public ListTrial() {
        super(RANKS);
    }

    /** Makes a call that walks along the elements, as the list and the queue do alike. */
    static long search(Chain chain, Call call) {
        Elements<Long> elements = new Elements<>(chain, Codec.LONG);
        return switch (call.verb()) {
            case CONTAINS -> result(elements.contains(call.value()));
            case DELETE -> result(elements.remove(call.value()));
            case IS_EMPTY -> result(chain.run(Scan.count(1)).matches() == 0);
            default -> throw call.unsupported();
        };
    }

    @Override
    long apply(int process, Call call) {
        if (call.verb() == STIR) {
            for (int rank = 0; rank < RANKS; rank++) {
                EveryBlock.move(processes.get(process), rank, ListKind.INSTANCE, tokens[rank]);
            }
            return 0;
        }
        if (call.verb() != APPEND) {
            return search(lists.get(process), call);
        }
        lists.get(process).append(Codec.LONG.encode(call.value()));
        return 1;
    }

    @Override
    List<Long> audit() {
        return new Elements<>(lists.getFirst(), Codec.LONG).copy();
    }
}
