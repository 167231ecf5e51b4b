package io.pgas.samples;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.pgas.GlobalIntArray;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.collections.Codec;
import io.pgas.collections.RemoteFunction;
import io.pgas.collections.RemoteFunctions;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Breadth-first search, level by level, of a Kronecker graph with the parameters of Graph500: 2^n vertices and 16 edges for each. A
 * vertex's owner keeps its edges, and decides who reached it first. An edge is a long with one vertex in each half.
 */
public final class Bfs {
    private static final int EDGES_PER_VERTEX = 16;
    private static final int UNREACHED = 0;

    /** The vertex that is likeliest to have most edges. */
    private static final long ROOT = 0;

    private final Pgas pgas;
    private final int scale;

    /** The root's level is 1. */
    private final GlobalIntArray levels;

    private final int[] parents;
    private LongStream.Builder received = LongStream.builder();
    private int level = 1;

    private Bfs(Pgas pgas, int scale, GlobalIntArray levels) {
        this.pgas = pgas;
        this.scale = scale;
        this.levels = levels;
        this.parents = new int[(int) levels.localLength()];
    }

    /** Runs one rank. All exit with status 1 if the tree is not a breadth-first one. */
    public static void main(String[] arguments) {
        int scale = NumberOption.parse(arguments, "--scale", 16, 25);
        long wrong;
        try (Pgas pgas = Pgas.join()) {
            wrong = run(pgas, scale);
            if (pgas.rank() == 0) {
                System.out.println(wrong == 0 ? "bfs: OK" : "bfs: FAILED with " + wrong + " broken rules");
            }
        }
        if (wrong != 0) {
            System.exit(1);
        }
    }

    /** Returns how often the result breaks a rule. */
    static long run(Pgas pgas, int scale) {
        try (GlobalIntArray levels = GlobalIntArray.create(pgas, 1L << scale);
                RemoteFunctions functions = RemoteFunctions.create(pgas)) {
            return new Bfs(pgas, scale, levels).search(functions);
        }
    }

    private long search(RemoteFunctions functions) {
        RemoteFunction<Long, Void> link = functions.register("link", Codec.LONG, edge -> received.add(edge));
        RemoteFunction<Long, Void> visit = functions.register("visit", Codec.LONG, this::visit);
        functions.start();
        generateShare().forEach(edge -> {
            link.send(levels, tail(edge), edge);
            link.send(levels, head(edge), edge(/* tail= */ head(edge), /* head= */ tail(edge)));
        });
        long[] edges = Arrays.stream(collect(functions)).sorted().distinct().toArray();
        pgas.barrier();

        long start = System.nanoTime();
        if (pgas.rank() == 0) {
            visit.send(levels, ROOT, edge(ROOT, ROOT));
        }
        long reached = 0;
        for (long found = 1; found > 0; reached += found) {
            long[] frontier = collect(functions);
            level++;
            // Also keeps the next level's calls from a rank that has yet to take its frontier.
            found = pgas.allReduce(Reduction.SUM, frontier.length);
            for (long vertex : frontier) {
                int at = Arrays.binarySearch(edges, edge(vertex, 0));
                for (at = at < 0 ? -at - 1 : at; at < edges.length && tail(edges[at]) == vertex; at++) {
                    visit.send(levels, head(edges[at]), edges[at]);
                }
            }
        }
        if (pgas.rank() == 0) {
            System.out.printf(
                    Locale.ROOT,
                    "reached %d of %d vertices in %d levels and %.1f ms%n",
                    reached,
                    levels.length(),
                    level - 2,
                    (System.nanoTime() - start) / 1e6);
        }
        return pgas.allReduce(Reduction.SUM, countBadEdges() + countBadParents(edges));
    }

    /** Runs on the owner of the edge's head. Handlers run one at a time, so it needs no atomics. */
    private void visit(long edge) {
        int at = (int) (head(edge) - levels.localStart());
        if (levels.local().getAtIndex(JAVA_INT, at) == UNREACHED) {
            levels.local().setAtIndex(JAVA_INT, at, level);
            parents[at] = (int) tail(edge);
            received.add(head(edge));
        }
    }

    /** Waits for all calls, and takes what this rank's handlers have received. */
    private long[] collect(RemoteFunctions functions) {
        functions.quiesce();
        long[] all = received.build().toArray();
        received = LongStream.builder();
        return all;
    }

    /** No edge may join a reached vertex to one that is not, or skip a level. */
    private long countBadEdges() {
        int[] tails = levelsOf(generateShare().map(Bfs::tail));
        int[] heads = levelsOf(generateShare().map(Bfs::head));
        long bad = 0;
        for (int at = 0; at < tails.length; at++) {
            bad += (tails[at] == UNREACHED) != (heads[at] == UNREACHED) || Math.abs(tails[at] - heads[at]) > 1 ? 1 : 0;
        }
        return bad;
    }

    /** The root is on the first level, and any other reached vertex has an edge to its parent, one level up. */
    private long countBadParents(long[] edges) {
        int[] above = levelsOf(Arrays.stream(parents).asLongStream());
        long bad = 0;
        for (int at = 0; at < parents.length; at++) {
            long vertex = levels.localStart() + at;
            int own = levels.get(vertex);
            boolean hasParent =
                    own > 1 && above[at] == own - 1 && Arrays.binarySearch(edges, edge(vertex, parents[at])) >= 0;
            bad += (vertex == ROOT ? own == 1 : own == UNREACHED || hasParent) ? 0 : 1;
        }
        return bad;
    }

    private int[] levelsOf(LongStream vertices) {
        long[] indexes = vertices.toArray();
        int[] found = new int[indexes.length];
        levels.gather(indexes, Span.of(found));
        return found;
    }

    /** Returns this rank's share of the edges. The graph does not depend on the number of ranks. */
    private LongStream generateShare() {
        long count = EDGES_PER_VERTEX * levels.length();
        return LongStream.range(count * pgas.rank() / pgas.size(), count * (pgas.rank() + 1) / pgas.size())
                .map(this::generate);
    }

    /** Picks a quadrant of the adjacency matrix for each bit, with the odds 57 : 19 : 19 : 5. */
    private long generate(long number) {
        SplittableRandom random = new SplittableRandom(number);
        long tail = 0;
        long head = 0;
        for (int bit = 0; bit < scale; bit++) {
            int draw = random.nextInt(100);
            tail = 2 * tail + (draw >= 76 ? 1 : 0);
            head = 2 * head + ((draw >= 57 && draw < 76) || draw >= 95 ? 1 : 0);
        }
        return edge(shuffle(tail), shuffle(head));
    }

    /** Spreads the busy vertices over the ranks. Multiplying by an odd number permutes them. */
    private long shuffle(long vertex) {
        return (vertex * 0x9E3779B1L) & (levels.length() - 1);
    }

    private static long edge(long tail, long head) {
        return tail << Integer.SIZE | head;
    }

    private static long tail(long edge) {
        return edge >>> Integer.SIZE;
    }

    private static long head(long edge) {
        return (int) edge;
    }
}
