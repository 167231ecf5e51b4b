/** A bounded log of events in a shard, and following such logs: what topics and maps' change feeds share. */
package io.pgas.collections.internal.events;
