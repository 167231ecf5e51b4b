package io.pgas.testing.model;

import static io.pgas.testing.model.Call.result;

import java.util.Collection;
import java.util.Map;
import java.util.Queue;

/** Makes a {@link Call} on a real structure, through the JDK's interfaces, and gives the result as a {@link Model} would. */
public final class Calls {
    private Calls() {}

    /** Uses {@code key} in place of the call's own. */
    public static long onMap(Map<Long, Long> map, long key, Call call) {
        return switch (call.verb()) {
            case GET -> result(map.get(key));
            case PUT -> result(map.put(key, call.value()));
            case PUT_IF_ABSENT -> result(map.putIfAbsent(key, call.value()));
            case REPLACE -> result(map.replace(key, call.value()));
            case REPLACE_IF -> result(map.replace(key, call.expected(), call.value()));
            case REMOVE -> result(map.remove(key));
            case REMOVE_IF -> result(map.remove(key, call.expected()));
            default -> throw call.unsupported();
        };
    }

    public static long onQueue(Queue<Long> queue, Call call) {
        return switch (call.verb()) {
            case APPEND -> result(queue.offer(call.value()));
            case POLL -> result(queue.poll());
            case PEEK -> result(queue.peek());
            case SIZE -> queue.size();
            case CONTENTS -> Model.digest(queue);
            default -> onCollection(queue, call);
        };
    }

    public static long onCollection(Collection<Long> items, Call call) {
        return switch (call.verb()) {
            case APPEND -> result(items.add(call.value()));
            case CONTAINS -> result(items.contains(call.value()));
            case DELETE -> result(items.remove(call.value()));
            case IS_EMPTY -> result(items.isEmpty());
            case CONTENTS -> Model.digest(items.stream().sorted().toList());
            default -> throw call.unsupported();
        };
    }
}
