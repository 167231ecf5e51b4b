/** The way to one part of a structure, mapped or by message, and the one way to wait for a change in it. */
package io.pgas.collections.internal.shard;
