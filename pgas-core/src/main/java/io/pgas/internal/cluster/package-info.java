/**
 * Who the ranks are and which of them run: one {@link io.pgas.internal.cluster.ClusterView}, which a job's or a service's
 * {@link io.pgas.internal.cluster.Membership} derives from file locks and heartbeats. Nothing here has a thread, a socket or a
 * clock of its own, so the simulator runs all of it.
 */
package io.pgas.internal.cluster;
