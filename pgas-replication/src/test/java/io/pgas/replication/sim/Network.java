package io.pgas.replication.sim;

import static io.pgas.replication.sim.World.MILLISECOND;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** Connections as the rpc layer gives them: in order while they last, held up by a cut in either direction, and liable to break. */
final class Network {
    private record Ends(Node caller, int rank) {}

    private record Direction(int from, int to) {}

    private final World world;
    private final Map<Ends, Connection> connections = new LinkedHashMap<>();
    private final Set<Direction> cuts = new HashSet<>();
    private int opened;

    Network(World world) {
        this.world = world;
    }

    void call(Node caller, int rank, ByteBuffer request, Completion completion) {
        Ends ends = new Ends(caller, rank);
        connections.computeIfAbsent(ends, Connection::new).call(request, completion);
    }

    void setCut(int from, int to, boolean isCut) {
        if (isCut) {
            cuts.add(new Direction(from, to));
        } else {
            cuts.remove(new Direction(from, to));
        }
    }

    boolean isCut(int from, int to) {
        return cuts.contains(new Direction(from, to));
    }

    void heal() {
        cuts.clear();
    }

    void breakAny() {
        List<Connection> all = List.copyOf(connections.values());
        if (!all.isEmpty()) {
            all.get(world.random.nextInt(all.size())).fail();
        }
    }

    /** Messages that travel one way, in order. */
    private final class Lane {
        private final Queue<Runnable> messages = new ArrayDeque<>();
        private final int from;
        private final int to;

        Lane(int from, int to) {
            this.from = from;
            this.to = to;
        }

        void send(Runnable delivery) {
            messages.add(delivery);
            if (messages.size() == 1) {
                world.after(world.latency(), this::deliver);
            }
        }

        private void deliver() {
            if (isCut(from, to)) {
                world.after(40 * MILLISECOND, this::deliver);
                return;
            }
            for (int count = 1 + world.random.nextInt(messages.size()); count > 0; count--) {
                messages.element().run();
                messages.remove();
            }
            if (!messages.isEmpty()) {
                world.after(world.latency(), this::deliver);
            }
        }
    }

    private final class Connection {
        private final Ends ends;
        private final Server server;
        private final Lane requests;
        private final Lane replies;
        private final Set<Completion[]> open = new LinkedHashSet<>();
        private final int number = ++opened;
        private boolean broken;

        Connection(Ends ends) {
            this.ends = ends;
            this.server = world.servers[ends.rank];
            this.requests = new Lane(ends.caller.address, ends.rank);
            this.replies = new Lane(ends.rank, ends.caller.address);
            watch();
        }

        void call(ByteBuffer request, Completion completion) {
            Completion[] call = {completion};
            open.add(call);
            requests.send(() -> server.run(() -> {
                if (!isFenced()) {
                    server.holder.serve(request.duplicate().order(request.order()), reply -> reply(call, reply));
                }
            }));
        }

        /** A request that was given up may still be served, until the caller's next connection has been accepted. */
        private boolean isFenced() {
            return server.newestConnections.merge(ends.caller.address, number, Math::max) != number;
        }

        private void reply(Completion[] call, ByteBuffer reply) {
            if (server.alive) {
                ByteBuffer copy = Wire.allocate(reply.remaining()).put(reply).flip();
                replies.send(() -> ends.caller.run(() -> {
                    if (open.remove(call)) {
                        call[0].succeeded(copy);
                    }
                }));
            }
        }

        private void watch() {
            world.after(300 * MILLISECOND, () -> {
                if (!server.alive && !isCut(ends.rank, ends.caller.address)) {
                    fail();
                } else if (!broken && ends.caller.alive) {
                    watch();
                }
            });
        }

        void fail() {
            ends.caller.run(() -> {
                if (!broken) {
                    broken = true;
                    connections.remove(ends);
                    List<Completion[]> calls = List.copyOf(open);
                    open.clear();
                    calls.forEach(call ->
                            call[0].failed(new RankUnavailableException(ends.rank, Outcome.UNKNOWN, "is lost")));
                }
            });
        }
    }
}
