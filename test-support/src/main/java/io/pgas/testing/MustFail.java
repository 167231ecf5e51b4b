package io.pgas.testing;

import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.lifecycle.PropertyExecutionResult;

/** Marks a negative control: the property passes only if one of its assertions fails. */
public final class MustFail implements PerProperty.Lifecycle {
    @Override
    public void onSuccess() {
        throw new AssertionError("the planted bug went unnoticed");
    }

    @Override
    public PropertyExecutionResult onFailure(PropertyExecutionResult result) {
        return result.throwable().orElse(null) instanceof AssertionError ? result.mapToSuccessful() : result;
    }
}
