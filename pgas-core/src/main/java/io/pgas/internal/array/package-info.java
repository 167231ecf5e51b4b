/** Distributed arrays of any element type: a window, the arithmetic of its blocks, and transfers by global index. */
package io.pgas.internal.array;
