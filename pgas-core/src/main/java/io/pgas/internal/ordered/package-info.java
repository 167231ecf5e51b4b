/** The caller's side of replicated shards: it finds each one's primary, and has every call applied once, through failover too. */
package io.pgas.internal.ordered;
