/**
 * The collectives of a job or a team. Each starts with the rounds of a {@link io.pgas.internal.collective.Dissemination}, in which
 * the ranks agree on the call and short data travels along. Longer data then streams through each rank's {@link
 * io.pgas.internal.collective.Channel}.
 */
package io.pgas.internal.collective;
