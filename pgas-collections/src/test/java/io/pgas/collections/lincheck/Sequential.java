package io.pgas.collections.lincheck;

import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import java.util.List;

/** A {@link Trial}'s methods on a {@link Model}. Lincheck tells its states apart by equality. */
public final class Sequential {
    private Model model;
    private List<Long> state = List.of();

    public List<Long> begin(Search search, List<Call> calls) {
        model = search.model();
        state = model.newState();
        return calls.stream().map(call -> call(0, call)).toList();
    }

    public long call(int lane, Call call) {
        return model.apply(state, call);
    }

    public long end() {
        return call(0, Call.CONTENTS);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Sequential that && model == that.model && state.equals(that.state);
    }

    @Override
    public int hashCode() {
        return state.hashCode();
    }
}
