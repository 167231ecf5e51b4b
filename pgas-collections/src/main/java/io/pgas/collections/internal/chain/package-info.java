/** What a queue and a list share: the stored node, walks in bounded steps, and batches of elements. */
package io.pgas.collections.internal.chain;
