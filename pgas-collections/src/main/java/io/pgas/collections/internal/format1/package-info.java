/**
 * The reader of the structures in a heap of format 1, for its migration. It spells that format out by itself, and so shares no layout
 * with the rest. It trusts no word: every address must name a block that is in use, and every walk is bounded. What killed processes
 * left half done is read as the next operation would have finished it.
 */
package io.pgas.collections.internal.format1;
