/** The queue: its algorithm in one heap, and the ways to it from any rank. */
package io.pgas.collections.internal.queue;
