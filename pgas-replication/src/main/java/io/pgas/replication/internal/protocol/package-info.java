/** How the copies of a shard stay alike: epochs, in-sync sets, leases and sessions. It has no thread, clock or socket of its own. */
package io.pgas.replication.internal.protocol;
