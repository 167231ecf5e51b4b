package io.pgas.testing.model;

import static io.pgas.testing.model.Call.result;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What each structure must do when it gets one call at a time. A state is a list of numbers. */
public enum Model {
    /** Words, or a map: the state has each key's value, and 0 for an absent one. */
    SLOTS(Call.KEYS) {
        @Override
        long change(List<Long> values, Call call) {
            long old = values.get(call.key());
            boolean isExpected = old == call.expected();
            long next = switch (call.verb()) {
                case GET -> old;
                case PUT, SET -> call.value();
                case PUT_IF_ABSENT -> old == 0 ? call.value() : old;
                case REPLACE -> old == 0 ? 0 : call.value();
                case REPLACE_IF -> isExpected ? call.value() : old;
                case REMOVE -> 0;
                case REMOVE_IF -> isExpected ? 0 : old;
                case ADD -> old + call.value();
                default -> throw call.unsupported();
            };
            values.set(call.key(), next);
            return switch (call.verb()) {
                case SET -> 0;
                case REPLACE_IF, REMOVE_IF -> result(isExpected);
                case ADD -> next;
                default -> old;
            };
        }
    },

    LIST(0) {
        @Override
        long change(List<Long> items, Call call) {
            return switch (call.verb()) {
                case APPEND -> result(items.add(call.value()));
                case CONTAINS -> result(items.contains(call.value()));
                case DELETE -> result(items.remove(Long.valueOf(call.value())));
                case IS_EMPTY -> result(items.isEmpty());
                default -> throw call.unsupported();
            };
        }
    },

    /** A list that is kept sorted. No call but the last sees a list's order, so a long history leaves very many open. */
    BAG(0) {
        @Override
        long change(List<Long> items, Call call) {
            long result = LIST.change(items, call);
            Collections.sort(items);
            return result;
        }
    },

    WORK(Call.KEYS) {
        @Override
        long change(List<Long> state, Call call) {
            return WorkModel.change(state, call);
        }

        @Override
        List<Long> contents(List<Long> state) {
            return WorkModel.unfinished(state);
        }
    },

    QUEUE(0) {
        @Override
        long change(List<Long> items, Call call) {
            return switch (call.verb()) {
                case APPEND -> result(items.size() < QUEUE_CAPACITY && items.add(call.value()));
                case POLL -> items.isEmpty() ? 0 : items.removeFirst();
                case PEEK -> items.isEmpty() ? 0 : items.getFirst();
                case SIZE -> items.size();
                default -> LIST.change(items, call);
            };
        }
    },

    /** A stack, from its top down, that refuses everything once it is destroyed. */
    STACK(0) {
        @Override
        long change(List<Long> items, Call call) {
            if (call.verb() == Verb.DESTROY) {
                items.clear();
                items.add(DESTROYED);
                return 0;
            }
            if (items.contains(DESTROYED)) {
                return DESTROYED;
            }
            if (call.verb() == Verb.APPEND) {
                items.addFirst(call.value());
                return 1;
            }
            return QUEUE.change(items, call);
        }
    },

    /**
     * One name. Opening it gives the value with which its structure was created, and keeps a handle under the call's key.
     * The state has the generation that each handle belongs to, then the latest generation, then its value or 0.
     */
    NAME(Call.KEYS + 2) {
        private static final int GENERATION = Call.KEYS;
        private static final int VALUE = Call.KEYS + 1;

        @Override
        long change(List<Long> state, Call call) {
            if (call.verb() == Verb.DESTROY) {
                if (state.get(call.key()).equals(state.get(GENERATION))) {
                    state.set(VALUE, 0L);
                }
                return 0;
            }
            if (state.get(VALUE) == 0) {
                state.set(GENERATION, state.get(GENERATION) + 1);
                state.set(VALUE, call.value());
            }
            state.set(call.key(), state.get(GENERATION));
            return state.get(VALUE);
        }

        @Override
        List<Long> contents(List<Long> state) {
            return List.of(state.get(VALUE));
        }
    };

    public static final int QUEUE_CAPACITY = 3;
    public static final long DESTROYED = -1;

    private final int initialZeros;

    Model(int initialZeros) {
        this.initialZeros = initialZeros;
    }

    /** Folds numbers into one. A few small ones can be read from it, two digits each. */
    public static long digest(Iterable<Long> numbers) {
        long digest = 0;
        for (long number : numbers) {
            digest = 100 * digest + number;
        }
        return digest;
    }

    public List<Long> newState() {
        return new ArrayList<>(Collections.nCopies(initialZeros, 0L));
    }

    /** Changes the state in place, and returns the call's result. */
    public long apply(List<Long> state, Call call) {
        return switch (call.verb()) {
            case STIR -> 0;
            case CONTENTS -> digest(contents(state));
            default -> change(state, call);
        };
    }

    abstract long change(List<Long> state, Call call);

    List<Long> contents(List<Long> state) {
        return state;
    }
}
