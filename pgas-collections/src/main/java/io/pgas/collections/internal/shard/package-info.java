/** The way to one part of a structure, mapped or by message: tables of operations, their wire forms, pipelining and waiting. */
package io.pgas.collections.internal.shard;
